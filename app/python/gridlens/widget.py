"""The live picture: app/web/view.js, whose requests come as the widget's messages."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from gridlens.server import CannotRun, Json

# It follows view.js in one module. Several pages may show one widget, and each gets every answer.
RENDER = """
export default {
  render({ model, el }) {
    const waiting = new Map();
    const hear = ({ id, answer }) => {
      waiting.get(id)?.(answer);
      waiting.delete(id);
    };
    const ask = (request) =>
      new Promise((resolve) => {
        const id = Math.random().toString(36);
        waiting.set(id, resolve);
        model.send({ id, request });
      });
    model.on("msg:custom", hear);
    mount(el, ask, model.get("view")).then(() => {
      if (!el.querySelector(".gl-view")) return;
      for (const text of document.getElementsByClassName(model.get("folds"))) text.open = false;
    });
    return () => model.off("msg:custom", hear);
  },
};
"""


class Picture(anywidget.AnyWidget):
    _esm = traitlets.Unicode().tag(sync=True)
    _css = traitlets.Unicode().tag(sync=True)
    view = traitlets.Int().tag(sync=True)
    folds = traitlets.Unicode().tag(sync=True)  # The class of a <details> to close once the picture shows.

    def __init__(self, view: int, ask: Callable[[Json], Json], folds: str) -> None:
        assets = ask({"op": "assets"})
        if "error" in assets:
            raise CannotRun(assets["error"])
        super().__init__(_esm=assets["js"] + RENDER, _css=assets["css"], view=view, folds=folds)
        self._ask = ask
        self.on_msg(self._answer)

    def _answer(self, _widget: Any, message: Json, _buffers: Any) -> None:
        try:
            answer = self._ask(message["request"])
        except (Exception, KeyboardInterrupt) as error:  # Unanswered, the picture would wait for ever.
            answer = {"error": str(error) or "This was interrupted."}
        self.send({"id": message["id"], "answer": answer})

    def __repr__(self) -> str:
        return "(The picture shows while the notebook runs.)"
