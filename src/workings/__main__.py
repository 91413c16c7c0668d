"""The entry point of `workings` and `python -m workings`."""

import sys

from workings.errors import INTERRUPTED_STATUS
lazy from workings import cli


def main() -> None:
    """Run the command line. Ctrl-C ends it without a traceback, also while its modules load."""
    try:
        cli.main(prog_name="workings")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_STATUS)


if __name__ == "__main__":
    main()
