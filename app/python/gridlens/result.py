"""What a run gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gridlens.findings import Finding, Launch

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """In a notebook it shows itself, with its picture."""

    findings: tuple[Finding, ...]
    launches: tuple[Launch, ...]
    arrays: Mapping[str, NDArray[Any]]  # Each buffer as the last launch left it.
    text: str  # The report of `gridlens run`.
    report: Mapping[str, Any]  # That of `gridlens run --json`.
    _show: Callable[[], None] = field(kw_only=True)

    @property
    def passed(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)

    @property
    def stdout(self) -> str:
        """What host code and kernels printed."""
        return str(self.report.get("stdout", "".join(launch.printf for launch in self.launches)))

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.arrays:
            raise KeyError(f"there is no array {name!r}; the arrays are {', '.join(self.arrays) or 'none'}")
        return self.arrays[name]

    def __bool__(self) -> bool:
        """So that `assert gridlens.run(…)` cannot pass a faulty kernel."""
        return self.passed

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<gridlens.Result: {'; '.join(map(str, self.findings)) or 'no findings'}>"

    def _ipython_display_(self) -> None:
        self._show()
