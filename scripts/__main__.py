from fogline.scripts.cli import main

main()
