"""Which code is the user's, and what gridlens calls its files."""

import functools
import linecache
import os
import re
import sys
import sysconfig
import traceback
from pathlib import Path
from types import FrameType

main_file = ""  # The file that gridlens runs, as its code objects name it. Empty where Python runs by itself.

_OURS = tuple(str(Path(__file__).parent.parent / name) + os.sep for name in ("gridlens", "gridlens_host", "startup"))


@functools.cache
def is_users(file: str) -> bool:
    """Whether it is neither Python's, nor an installed package's, nor ours."""
    if file == main_file or re.match(r"<(ipython-input|python-input|stdin)", file):
        return True
    others = (*_OURS, sysconfig.get_path("stdlib") + os.sep, os.environ.get("GRIDLENS_PYTHON_PACKAGES") or "<", "<")
    return not file.startswith(others) and not re.search(r"/(site|dist)-packages/", file) and _is_readable(file)


def _is_readable(file: str) -> bool:
    """The frames of compiled extensions name files that are not there."""
    return os.path.isfile(file) or (os.path.isabs(file) and file in linecache.cache)


def innermost(only: str = "", start: FrameType | None = None) -> tuple[str, int]:
    """The file and line of the user's code that is being run, or of `only` that file. ("", 0) if there is none."""
    for frame, line in traceback.walk_stack(start or sys._getframe()):
        file = frame.f_code.co_filename
        if file == only if only else is_users(file):
            return file, line or 0
    return "", 0


def text_of(file: str) -> str:
    return "".join(linecache.getlines(file)).encode(errors="replace").decode()


def shown_name(file: str) -> str:
    """As the user would write it: beside the file that was run, as a cell's number, or from the current folder."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if cell := shell and shell.compile.format_code_name(file):
        return " ".join(cell)
    if not os.path.isabs(file):
        return file
    relative = os.path.relpath(file, os.path.dirname(main_file) or os.curdir)
    beside = os.path.join(os.path.dirname(os.environ.get("GRIDLENS_SHOWN_FILE", "")), relative)
    return (file if relative.startswith(os.pardir) else beside).encode(errors="replace").decode()
