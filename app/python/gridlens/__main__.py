"""The `gridlens` command of the wheel, and `python -m gridlens`."""

import os
import signal
import sys

from gridlens import program


def main() -> int:
    """Becomes the program, so it returns only if that cannot start."""
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        words = program.command()
        os.execve(words[0], [*words, *sys.argv[1:]], program.environment())
    except OSError as error:
        print(f"gridlens: error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
