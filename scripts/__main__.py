import sys


def main() -> None:
    # The imports take a moment, and Ctrl-C during it should be as quiet as at any other.
    try:
        from fogline.scripts import cli
    except KeyboardInterrupt:
        sys.exit(130)
    cli.main()


if __name__ == "__main__":
    main()
