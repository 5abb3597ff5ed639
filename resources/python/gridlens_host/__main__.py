"""Started by gridlens as `python FOLDER/gridlens_host JOB FILE [ARGUMENT...]`.

FOLDER also holds `source`, the text to use for FILE, which may not have been saved.
"""

import importlib.util
import io
import os
import site
import sys
from pathlib import Path


def find_library(name: str) -> bool:
    """Falls back on the packages that have been downloaded for gridlens."""
    fallback = os.environ.get("GRIDLENS_PYTHON_PACKAGES")
    if not importlib.util.find_spec(name) and fallback:
        sys.path.insert(1, fallback)
        site.addsitedir(fallback)
        # Numba looks for NVIDIA's libraries in this list, and not on the path.
        folders = [fallback, *site.getsitepackages()]
        site.getsitepackages = lambda *_: list(folders)
        importlib.invalidate_caches()
    return importlib.util.find_spec(name) is not None


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # As on a terminal.
    folder = Path(__file__).parent.parent
    sys.path[0] = str(folder)
    from gridlens_host import channel, script

    # Triton's cache goes by a kernel's text, and would name any other file that once had it.
    os.environ["TRITON_CACHE_DIR"] = str(folder / "cache")
    job, file, *arguments = sys.argv[1:]
    library = "numba" if job == "numba" else "triton"
    if not find_library(library):
        channel.refuse(script.advice_to_install(library))
    user = script.load(file, (folder / "source").read_text(encoding="utf-8"))
    with script.reporting_errors(user, is_script=job in ("numba", "triton")):
        if job == "numba":
            from gridlens_host import numba_device

            numba_device.install(user)
            script.run(user, arguments)
        elif job == "triton":
            from gridlens_host import triton_device

            triton_device.install(user)
            script.run(user, arguments)
        else:
            from gridlens_host import triton_directives

            triton_directives.serve(user, arguments[0])


main()
