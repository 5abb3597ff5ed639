"""`photograph_notebook.py FILE.png` takes the manual's picture of a notebook, and times a slider. It is no test."""

import statistics
import sys
import tempfile
from pathlib import Path

from jupyter import command, expect, opened
from notebooks import notebook

CELL = """%%gridlens
//@ n = 100
//@ out float c[n]
//@ square<<<cover(n), 32>>>(c, n)
__global__ void square(float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = i * i;
}"""

# From each move to the frame that shows it.
TIMES = """async (view) => {
  const slider = view.querySelector("input[aria-label=n]");
  const times = [];
  for (let n = 40; n < 140; ++n) {
    const start = performance.now();
    slider.value = n;
    slider.dispatchEvent(new Event("input"));
    while (view.ariaBusy === "true") await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "squares.ipynb")
    path.write_text(notebook("%load_ext gridlens", CELL))
    with opened(path, viewport={"width": 1160, "height": 960}) as page:
        command(page, "application:toggle-left-area")
        command(page, "notebook:run-all-cells")
        view = page.locator(".gl-view[aria-busy=false]")
        view.locator(".gl-finding").click()
        expect(view.locator(".gl-inspector")).to_contain_text("threadIdx.x")
        page.mouse.move(0, 0)
        page.locator(".jp-NotebookPanel").screenshot(path=sys.argv[1])
        times = sorted(view.evaluate(TIMES))
        print(f"A slider's move: median {statistics.median(times):.0f} ms, nine in ten within {times[89]:.0f} ms")
