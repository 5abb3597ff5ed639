"""A device of this Python's own, for a notebook or `gridlens python`: the process `gridlens device`."""

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Iterator

INTERRUPTS = 3


class Device:
    """It ends when this process does."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        ours, theirs = socket.socketpair()
        listened, self._interrupts = os.pipe()
        places = ((theirs.fileno(), 0), (theirs.fileno(), 1), (listened, INTERRUPTS))
        # In a session of its own, it does not share Ctrl-C, which is to end only a launch.
        os.posix_spawn(
            command[0],
            [*command, "--interrupts", f"/dev/fd/{INTERRUPTS}"],
            environment,
            file_actions=[(os.POSIX_SPAWN_DUP2, *place) for place in places],
            setsid=True,
        )
        theirs.close()
        os.close(listened)
        self.descriptor = ours.detach()
        self._requests = 0

    @contextlib.contextmanager
    def request(self) -> Iterator[None]:
        """Ctrl-C cuts the request short, and is raised once it has been answered, so that the two ends stay in step."""
        self._requests += 1
        usual = signal.getsignal(signal.SIGINT)
        if threading.current_thread() is not threading.main_thread() or not callable(usual):
            yield
            return
        pressed = []

        def pass_on(*how: object) -> None:
            pressed.append(how)
            os.write(self._interrupts, b"%d\n" % self._requests)

        signal.signal(signal.SIGINT, pass_on)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)
            if pressed:
                usual(signal.SIGINT, None)
