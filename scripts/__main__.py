import sys


def main() -> None:
    # The imports are slow, and Ctrl-C during them should not print a traceback.
    try:
        from fogline.scripts import cli
    except KeyboardInterrupt:
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
