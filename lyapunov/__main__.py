"""The program. It imports nothing until it can catch Ctrl-C."""

import sys


def main() -> int:
    try:
        from .cli import main as command_line

        return command_line()
    except KeyboardInterrupt:
        print("interrupted: stopped at your request", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
