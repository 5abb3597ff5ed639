"""Checks GPU kernels on the CPU, from Python and in notebooks."""

from typing import Any

from gridlens.api import run
from gridlens.arguments import Out
from gridlens.findings import Finding, Launch, Thread
from gridlens.result import Result
from gridlens.server import CannotRun, Diagnostic

__all__ = ["CannotRun", "Diagnostic", "Finding", "Launch", "Out", "Result", "Thread", "run"]


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext gridlens`."""
    from gridlens import magic

    magic.install(shell)
