"""Puts a report and its picture below a cell."""

import html
import uuid
from collections.abc import Callable

from IPython.core.getipython import get_ipython
from IPython.display import display

from gridlens.server import Json


def show_run(run: Json, ask: Callable[[Json], Json]) -> None:
    """`run` is an answer to `open`. Its text is an output of its own, since a saved notebook keeps no widget."""
    text, report = run["text"].rstrip(), run["report"]
    if not (report["launches"] and hasattr(get_ipython(), "kernel")):
        display({"text/plain": text}, raw=True)
        return
    from gridlens.widget import Picture

    name = f"gridlens-{uuid.uuid4().hex}"
    markup = (
        f'<details open class="{name}"><summary>The report as text</summary>'
        f'<pre style="white-space: pre-wrap; word-break: normal; margin: 0">{html.escape(text)}</pre></details>'
    )
    display({"text/plain": text, "text/html": markup}, raw=True)
    # The picture repeats the findings, so it folds the text away, unless that has output to read.
    prints = report.get("stdout") or report.get("stderr") or any(each["printf"] for each in report["launches"])
    display(Picture(run["view"], ask, folds="" if prints else name))


def show_lesson_verdict(is_solved: bool, reason: str) -> None:
    verdict = "Solved." if is_solved else "Not solved yet."
    markup = f"<p><b>{'✓' if is_solved else '✕'} {verdict}</b> {html.escape(reason)}</p>"
    display({"text/plain": f"{verdict} {reason}".rstrip(), "text/html": markup}, raw=True)
