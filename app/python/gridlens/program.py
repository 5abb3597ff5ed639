"""Where the gridlens program is, and the environment that it needs."""

import os
import shutil
import sys
from pathlib import Path

# Only the wheel has it.
OWN_PROGRAM = Path(__file__).parent / "bin" / "gridlens"


def command() -> list[str]:
    """The words that start gridlens: $GRIDLENS_PROGRAM, or else the wheel's own program, or else that on the PATH."""
    if chosen := os.environ.get("GRIDLENS_PROGRAM"):
        advice = f"GRIDLENS_PROGRAM is {chosen}, which is no program"
    else:
        chosen = str(OWN_PROGRAM) if OWN_PROGRAM.exists() else "gridlens"
        advice = "the gridlens program was not found; install gridlens with pip, or name it in GRIDLENS_PROGRAM"
    if not (found := shutil.which(chosen)):
        raise FileNotFoundError(advice)
    return [os.path.abspath(found)]


def environment() -> dict[str, str]:
    """This process's variables, with this Python and its wheels of CUDA as the defaults."""
    variables = dict(os.environ)
    defaults = {"GRIDLENS_PYTHON": sys.executable}
    # Any other build of gridlens comes with a toolkit.
    if OWN_PROGRAM.exists() and not variables.get("GRIDLENS_PROGRAM"):
        defaults["GRIDLENS_CUDA_PATH"] = os.pathsep.join(_cuda_folders())
    return variables | {name: value for name, value in defaults.items() if not variables.get(name)}


def _cuda_folders() -> list[str]:
    """Each part of the package `nvidia.cu13`: a user's own wheels may lie apart from those of a shared PyTorch.

    Importing it would not do, since some wheels of CUDA 12 make `nvidia` a plain package, which hides the other parts.
    """
    folders = (os.path.abspath(os.path.join(entry, "nvidia", "cu13")) for entry in sys.path)
    return list(dict.fromkeys(folder for folder in folders if os.path.isdir(folder)))
