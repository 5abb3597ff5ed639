"""A notebook's shell commands.

They are written for a machine that is thrown away, and many install or delete. So only those that look are run.
"""

import os
import re
import runpy
import shlex
import subprocess
import sys
from typing import Any

from gridlens_host.script import Refusal

HARMLESS = (
    "cat",
    "cut",
    "df",
    "du",
    "echo",
    "free",
    "grep",
    "head",
    "ls",
    "mkdir",
    "pwd",
    "tail",
    "uname",
    "wc",
    "which",
)
OPERATORS = r"&&|\|\||[|;]"
SCRIPT = re.compile(r"\bpython[\d.]*\s+(?:-[uBO]\s+)*(\S+\.py\b.*)")
MAX_QUOTED = 100


def _is_harmless(command: str) -> bool:
    starts = [part.split()[:1] for part in re.split(OPERATORS, command)]
    is_plain = not re.search(r"[<>`&(\n]", command.replace("&&", ""))
    return is_plain and all(start and start[0] in HARMLESS for start in starts)


class Commands:
    def __init__(self, notebook: str) -> None:
        saved = re.findall(r"^\s*%%(?:write)?file\s+(?:-a\s+)?(\S+)", notebook, re.MULTILINE)
        self.saved = {os.path.basename(name.strip("'\"")) for name in saved}

    def output_of(self, command: str) -> str:
        command = command.strip()
        if _is_harmless(command):
            ran = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, check=False)
            return (ran.stdout + ran.stderr).decode(errors="replace")
        if command.startswith("nvidia-smi"):
            return "gridlens plays the GPU here, on the CPU.\n"
        if (script := SCRIPT.search(command)) and not re.search(rf"{OPERATORS}|[<>]", command):
            self.run_script(script[1])
        else:
            self.skip(command)
        return ""

    def skip(self, command: str) -> None:
        """Unless kernels would then go unchecked."""
        if script := SCRIPT.search(command):
            name = script[1].split()[0]
            raise Refusal(f"{name} would run in a shell, unchecked; write !python {name} on a line by itself")
        for name in re.findall(r"[^\s'\"]+\.cu\b", command) if "nvcc" in command else []:
            if os.path.basename(name) not in self.saved:
                raise Refusal(f"no cell holds {name}, which nvcc is to build; check it with: gridlens run {name}")
        if "__global__" in command:
            raise Refusal("a kernel within a shell command cannot be checked; give it a %%writefile cell")
        quoted = " ".join(command.split())
        print(f"Skipped: {quoted[:MAX_QUOTED]}{'…' * (len(quoted) > MAX_QUOTED)}", file=sys.__stderr__)

    def run_script(self, command: str) -> dict[str, Any]:
        """In this process, whose launches are checked. Gives the names that it defines."""
        words = shlex.split(command, comments=True)
        if not words or not words[0].endswith(".py"):
            raise Refusal("%run can be checked only with a .py file and its arguments")
        arguments, sys.argv = sys.argv, words
        path = os.path.abspath(words[0])
        sys.path.insert(0, os.path.dirname(path))
        try:
            names = runpy.run_path(path, run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                raise
            names = {}
        finally:
            sys.argv = arguments
        return {name: value for name, value in names.items() if not name.startswith("__")}
