"""`%load_ext gridlens`, and the magics that it brings."""

import argparse
import ast
import copy
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.error import UsageError

from gridlens import display, live, program, server
from gridlens.server import CannotRun, Json

CELL_FILE = "cell.cu"
COMMANDS = ("explain", "fix", "occupancy", "run", "shapes", "sweep", "table", "trace", "traffic")


class _Options(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(prog="%%gridlens", add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
        # Each `dest` is a field of the request `open`.
        self.add_argument("--set", dest="settings", action="append", metavar="NAME=VALUE")
        self.add_argument("--launch", dest="launches", action="append", metavar="TEXT")
        self.add_argument("-D", dest="defines", action="append", metavar="NAME[=VALUE]")
        self.add_argument("-I", dest="includeFolders", action="append", metavar="FOLDER")
        self.add_argument("--allow", action="append", metavar="KIND")
        self.add_argument("--device", metavar="NAME")
        self.add_argument("--debug", action="store_true")
        self.add_argument("--seed", type=int, metavar="N")
        self.add_argument("--schedule", type=int, metavar="N")
        self.add_argument("--max-blocks", dest="maxBlocks", type=int, metavar="N")
        self.add_argument("--lesson", type=int, metavar="N")
        self.add_argument("--hints", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage()}")

    def request_for(self, line: str) -> Json:
        words = _words_of(line)
        ours = words.index("--") if "--" in words else len(words)
        request = vars(self.parse_args(words[:ours]))
        return {"hints": "lesson" not in request, "arguments": words[ours + 1 :], **request}

    def words_for(self, request: Json) -> list[str]:
        """The same options for the command line."""
        words = ["--debug"] if request.get("debug") else []
        for action in self._actions:
            given = request.get(action.dest, []) if action.dest not in ("debug", "lesson", "hints") else []
            for value in given if isinstance(given, list) else [given]:
                words += [action.option_strings[0], str(value)]
        return words + (["--", *request["arguments"]] if request["arguments"] else [])


def _words_of(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UsageError(f"{error}: {line}") from None


class _Magics:
    def __init__(self) -> None:
        self._options = _Options()
        self._last: Json | None = None

    def gridlens(self, line: str, cell: str | None = None) -> None:
        """%%gridlens [OPTIONS] checks a cell of CUDA C++: directives, a bare kernel or a whole program.

        Its options are --set NAME=VALUE, --launch TEXT, -D, -I, --allow KIND, --device NAME, --debug, --seed N,
        --schedule N and --max-blocks N, as for `gridlens run`. A program's arguments follow --.

        %gridlens COMMAND [OPTIONS] asks about the last such cell: explain, fix, sweep, trace, traffic and so on.
        """
        if cell is None:
            self._ask_about_last(_words_of(line))
        else:
            # An empty line stands for the magic's own, so that the numbers are those beside the cell.
            self._check(self._options.request_for(line) | {"file": CELL_FILE, "text": "\n" + cell})

    def _check(self, request: Json) -> None:
        self._last = request
        serving = server.current()
        opened = serving.ask("open", **request)
        if "lesson" in request and "refusal" not in opened:
            verdict = serving.ask("judge", **request, view=opened["view"])
            display.show_lesson_verdict(verdict["solved"], verdict["reason"])
        display.show_run(opened, serving.answer)
        if "refusal" in opened:
            raise CannotRun(opened["refusal"])

    def _ask_about_last(self, words: list[str]) -> None:
        if not words or words[0] not in COMMANDS:
            raise UsageError(f"%gridlens takes one of {', '.join(COMMANDS)}; a cell of CUDA C++ starts with %%gridlens")
        if any(word.startswith(("--write", "--dump")) for word in words):
            raise UsageError("%gridlens changes no cell and writes no file")
        if not self._last:
            raise UsageError("%gridlens asks about the last %%gridlens cell, and none has run")
        with tempfile.TemporaryDirectory(prefix="gridlens-") as folder:
            file = Path(folder, CELL_FILE)
            file.write_text(self._last["text"], encoding="utf-8")
            # The cell's headers and data are beside the notebook.
            for entry in Path.cwd().iterdir():
                if entry.name != CELL_FILE:
                    Path(folder, entry.name).symlink_to(entry)
            command = [*program.command(), words[0], CELL_FILE, *words[1:], *self._options.words_for(self._last)]
            ran = subprocess.run(
                command,
                cwd=folder,
                env=program.environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        sys.stdout.write(ran.stdout)
        if ran.returncode not in (0, 1):
            raise CannotRun(ran.stderr)
        sys.stdout.write(ran.stderr)


def _show_launches(result: Any) -> None:
    taken = live.take_report(view=True)
    if not taken:
        return
    has_caught_refusal = result.success and live.refusals_in(taken["report"])
    # A cell of plain array arithmetic launches kernels too, but they are not the user's to look at.
    if taken["report"]["findings"] or has_caught_refusal or not taken["onlyLibraries"]:
        display.show_run(taken, live.ask_viewer)


def _keep_lines_of_timed_cells(shell: Any) -> None:
    """%%time compiles its cell under a name that has no text, so a kernel that it defines would have no lines."""
    compiler = type(shell.compile)
    usual = compiler.__call__

    def compile_code(self: Any, tree: Any, name: str, *rest: Any, **options: Any) -> Any:
        cell = shell.history_manager.input_hist_raw[-1]
        if name == "<timed exec>" and cell.startswith("%%time") and isinstance(tree, ast.Module):
            name = self.cache("# " + cell, len(shell.history_manager.input_hist_raw) - 1, raw_code=cell)
            tree = ast.increment_lineno(copy.deepcopy(tree))
        return usual(self, tree, name, *rest, **options)

    compiler.__call__ = compile_code


def install(shell: Any) -> None:
    live.attach()
    shell.register_magic_function(_Magics().gridlens, "line_cell", "gridlens")
    if _show_launches not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _show_launches)
        _keep_lines_of_timed_cells(shell)
