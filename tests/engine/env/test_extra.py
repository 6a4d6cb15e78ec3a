import subprocess
import sys


def test_without_the_extra_the_import_says_what_to_install():
    script = "import sys; sys.modules['numpy'] = None; import fogline.engine.env"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install '.[env]'" in done.stderr.splitlines()[-1]
