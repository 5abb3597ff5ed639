"""Runs the text of a notebook cell by cell, as Run All would. core/base/cell_marks.hpp describes the text.

IPython reads its own syntax, but the code is compiled here, so that it keeps the lines that it has in the text.
"""

import __future__

import ast
import asyncio
import inspect
import os
import re
import sys
import tempfile
import time
import traceback
import types
import warnings
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import needs_local_scope, no_var_expand
from IPython.core.magics.execution import TimeitResult
from IPython.display import display
from IPython.utils.text import SList
from traitlets.config import Config

from gridlens_host import notebook_commands
from gridlens_host.script import CELL_MARK, Refusal, UserFile

TIMER_OPTIONS = re.compile(r"\s*(?:(?:-[nrp]\s*\d+|-[tcqo]+|--no-raise-error)(?:\s+|$))*")
CONTINUED_MAGIC = re.compile(r"^[ \t]*(?:[\w, ]+=[ \t]*)?[%!](?:.*\\\n)+.*", re.MULTILINE)
INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
# gridlens does the work of these, or they serve only a notebook that is open.
IDLE_EXTENSIONS = ("gridlens", "nvcc4jupyter", "nvcc_plugin", "wurlitzer", "autoreload", "tensorboard")
IDLE_MAGICS = ("matplotlib", "gui", "autoreload", "aimport", "pdb", "debug", "cuda_group_run", "cuda_group_delete")
SHELL_CELLS = ("bash", "sh", "shell", "script", "python", "python2", "python3", "pypy", "perl", "ruby")
CUDA_CELLS = ("gridlens", "cuda", "cu", "cuda_group_save")


def _is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True


def _on_one_line(magic: re.Match[str]) -> str:
    """IPython would join these lines too, but would move the rest of the cell up."""
    return magic[0].replace("\\\n", " ") + "\n" * magic[0].count("\n")


class Shell(InteractiveShell):
    def prepare(self, user: UserFile) -> None:
        self.path = user.path
        self.loop = asyncio.new_event_loop()
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.commands = notebook_commands.Commands(user.text)
        manager = self.magics_manager
        load_extension = self.find_line_magic("load_ext")

        def load_ext(name: str) -> None:
            if name.partition("#")[0].strip() not in IDLE_EXTENSIONS:
                load_extension(name)

        @needs_local_scope
        @no_var_expand
        def timer(line: str, cell: str | None = None, local_ns: dict[str, Any] | None = None) -> Any:
            return self.run_once(line, cell, local_ns)

        def refuse_cuda(line: str, cell: str) -> None:
            raise Refusal("a cell of CUDA C++ is checked only in a .ipynb file, or as a .cu file of its own")

        for name in ("time", "timeit", "prun"):
            manager.register_function(timer, "line_cell", name)
        for name in ("load_ext", "reload_ext"):
            manager.register_function(load_ext, "line", name)
        for name in IDLE_MAGICS:
            manager.register_function(lambda line: None, "line", name)
        for name in INSTALLERS:
            manager.register_function(lambda line, name=name: self.system(f"{name} {line}"), "line", name)
        for name in SHELL_CELLS:
            manager.register_function(lambda line, cell: self.commands.skip(cell.strip()), "cell", name)
        for name in CUDA_CELLS:
            manager.register_function(refuse_cuda, "cell", name)
        manager.register_function(lambda line: self.user_ns.update(self.commands.run_script(line)), "line", "run")

    def enable_gui(self, gui: str | None = None) -> None:
        """No window opens."""

    def system(self, command: str) -> None:
        print(self.commands.output_of(self.var_expand(command, depth=1)), end="")

    def getoutput(self, command: str, split: bool = True, depth: int = 0) -> Any:
        output = self.commands.output_of(self.var_expand(command, depth=depth + 1))
        return SList(output.splitlines()) if split else output

    def run_cell(self, raw_cell: str, *_: Any, **__: Any) -> Any:
        """For magics such as %%capture, which run the rest of their cell."""
        self.show(self.execute(raw_cell, self.line() + 1), raw_cell)

    def line(self) -> int:
        frames = traceback.walk_stack(sys._getframe())
        return next(line for frame, line in frames if frame.f_code.co_filename == self.path)

    def run_once(self, line: str, cell: str | None, local: dict[str, Any] | None) -> Any:
        """One run shows what a kernel does, and its time here says nothing about a GPU."""
        statement = TIMER_OPTIONS.sub("", line, count=1)
        first, start = self.line(), time.perf_counter()
        value = self.execute(statement, first, local)
        if cell is not None:
            value = self.execute(cell, first + 1, local)
        seconds = time.perf_counter() - start
        print(f"Ran once, in {seconds:.3g} s on the CPU with its checks.")
        if re.search(r"-[tcq]*o", line.removesuffix(statement)):
            return TimeitResult(1, 1, seconds, seconds, [seconds], 0.0, 3)
        return value

    def parse(self, text: str, first: int) -> ast.Module:
        code = re.sub(r"\A\s*\n", "", text).rstrip()
        first += text[: len(text) - len(text.lstrip())].count("\n")
        if not code.lstrip().startswith("%%") and not _is_python(code):
            code = CONTINUED_MAGIC.sub(_on_one_line, code)
        python = self.transform_cell(code) if code else ""
        tree = compile("\n" * (first - 1) + python, self.path, "exec", self.flags | ast.PyCF_ONLY_AST, True)
        assert isinstance(tree, ast.Module)
        return tree

    def execute(self, text: str, first: int, local: dict[str, Any] | None = None) -> Any:
        """The value of its last statement, if that is an expression. `first` is the number of its first line."""
        tree = self.parse(text, first)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            return self.evaluate(compile(tree, self.path, "exec", self.flags, True), local)
        self.evaluate(compile(ast.Module(tree.body[:-1], []), self.path, "exec", self.flags, True), local)
        return self.evaluate(compile(ast.Expression(last.value), self.path, "eval", self.flags, True), local)

    def evaluate(self, code: types.CodeType, local: dict[str, Any] | None) -> Any:
        self.flags |= code.co_flags & __future__.annotations.compiler_flag
        value = eval(code, self.user_ns, local)
        return self.loop.run_until_complete(value) if code.co_flags & inspect.CO_COROUTINE else value

    def show(self, value: Any, text: str) -> None:
        if value is not None and not text.rstrip().endswith(";"):
            self.user_ns["_"] = value
            display(value)


def run(user: UserFile, module: types.ModuleType) -> None:
    os.environ["MPLBACKEND"] = "agg"
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    with tempfile.TemporaryDirectory() as profile:
        # IPython would copy this file with its permissions, which confined code may not set.
        readme = Path(profile, "profile_default", "startup", "README")
        readme.parent.mkdir(parents=True)
        readme.touch()
        config = Config(HistoryManager={"enabled": False}, DisplayFormatter={"active_types": ["text/plain"]})
        shell = Shell.instance(
            config=config, ipython_dir=profile, user_module=module, display_page=True, colors="nocolor"
        )
        shell.prepare(user)
        first = 2
        for cell in CELL_MARK.split(user.text)[1:]:
            try:
                shell.show(shell.execute(cell, first), cell)
            except UsageError as error:
                lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == user.path]
                raise Refusal(str(error), (lines[-1] or first) if lines else first) from None
            first += cell.count("\n") + 1
