"""The `gridlens serve` process, which keeps compiled kernels and finished runs between calls."""

import contextlib
import json
import os
import subprocess
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gridlens import program
from gridlens.findings import Severity

Json = dict[str, Any]


@dataclass(frozen=True)
class Diagnostic:
    """Lines and columns count from 1, and 0 is unknown."""

    message: str
    file: str
    line: int
    column: int
    severity: Severity


class CannotRun(Exception):
    """The source does not compile, has a bad directive, or needs what gridlens lacks. A kernel's fault is a Finding."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message.rstrip())
        self.diagnostics = tuple(diagnostics)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of our own frames."""
        return [str(self)]


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() != owner:
        return
    process.kill()
    with contextlib.suppress(BrokenPipeError), process:
        pass


class Server:
    """It ends with the last result or picture that refers to it."""

    def __init__(self) -> None:
        self._origin = (os.getpid(), os.getcwd())
        self._lock = threading.Lock()
        try:
            # In a session of its own, it outlives a Ctrl-C that was meant for other code.
            self._process = subprocess.Popen(
                [*program.command(), "serve"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=program.environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise CannotRun(str(error)) from None
        self._stop = weakref.finalize(self, _end, self._process, os.getpid())

    def serves_here(self) -> bool:
        """Relative paths mean the same to it, and it is neither dead nor the parent's of a forked process."""
        return self._origin == (os.getpid(), os.getcwd()) and self._process.poll() is None

    def answer(self, request: Json) -> Json:
        """A failure is an answer with an "error"."""
        line = json.dumps(request).encode() + b"\n"
        with self._lock:
            if self._process.poll() is not None:
                return {"error": "The gridlens process that kept this run has ended. Run the cell again."}
            assert self._process.stdin and self._process.stdout
            try:
                self._process.stdin.write(line)
                self._process.stdin.flush()
                reply = self._process.stdout.readline()
            except BrokenPipeError:
                reply = b""
            except BaseException:
                self._stop()  # It would give this answer to the next request.
                raise
            if not reply.endswith(b"\n"):
                self._stop()
                return {"error": f"gridlens ended with status {self._process.returncode}; the next run starts it anew"}
        answer: Json = json.loads(reply)
        return answer

    def ask(self, op: str, **fields: Any) -> Json:
        answer = self.answer({"op": op, **fields})
        if "error" in answer:
            raise CannotRun(answer["error"], [Diagnostic(**each) for each in answer.get("diagnostics", [])])
        return answer


_current: Server | None = None


def current() -> Server:
    global _current
    if not (_current and _current.serves_here()):
        _current = Server()
    return _current
