"""Hand-ins as a class would send them."""

import stat
import zipfile
from importlib.resources import files

WAITS = "def act(view): pass\n"
STARTER = (files("fogline.scripts.bots") / "starters/bot.py").read_text()
NODE = (files("fogline.scripts.bots") / "starters/stdio_bot.js").read_text()
CPP = """
#include <iostream>
#include <string>
int main() { for (std::string line; std::getline(std::cin, line);) std::cout << "{}" << std::endl; }
"""


def built_in(name):
    return f"from fogline.scripts.bots import BUILT_IN\nact = BUILT_IN['{name}']('0').act\n"


def write(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def write_zip(path, contents, links=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in contents.items():
            archive.writestr(name, text)
        for name, target in (links or {}).items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(info, target)
    return path


def write_class(folder):
    write(
        folder,
        {
            "ada/bot.py": "from plans.main import act\n",
            "ada/plans/main.py": built_in("champion") + "print(open('motto.txt').read())",
            "ada/motto.txt": "ada's secret",
            "lin/bot.toml": 'run = "node bot.js"',
            "lin/bot.js": NODE,
            "cpp/bot.toml": 'build = "make bot"\r\nrun = "./bot"\r\n'.encode("utf-16"),
            "cpp/bot.cpp": CPP,
            "broken/bot.py": "import not_installed",
            "loud/bot.py": "def act(view): print('x' * 500_000)",
            "slow/bot.py": "import time\ndef act(view): time.sleep(view.tick > 6 and 60)",
        },
    )
    mac = {"My Bot/bot.py": built_in("farmer"), "__MACOSX/My Bot/._bot.py": b"\0\5"}
    write_zip(folder / "农夫.zip", mac)
    windows = {"v2\\bot.py": "from lib.é import act", "v2\\lib\\é.py": STARTER}
    write_zip(folder / "007.ZIP", windows)
