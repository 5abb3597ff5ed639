"""The magics and the live picture, in JupyterLab."""

import json
import unittest

from jupyter import command, expect, opened
from notebooks import UNGUARDED, notebook
from program import Case

NUMBA = """from numba import cuda

@cuda.jit
def fill(a):
    a[cuda.grid(1)] = 1"""
MARKUP = '<img src=x onerror="window.injected = true">'
PRINTING = f"%%gridlens\n//@ say<<<1, 1>>>()\n__global__ void say() {{ printf({json.dumps(MARKUP)}); }}"


class Jupyter(Case):
    def test_cells_get_findings_and_pictures_that_answer(self) -> None:
        cells = (
            "%load_ext gridlens",
            "%%gridlens\n" + UNGUARDED,
            NUMBA,
            "fill[2, 32](cuda.device_array(60))",
            PRINTING,
        )
        path = self.file(notebook(*cells), "lab.ipynb")
        with opened(path) as page:
            command(page, "notebook:run-all-cells")
            expect(page.locator(".gl-view[aria-busy=false]")).to_have_count(3)
            cuda, numba, _ = page.locator(".gl-view").all()
            expect(cuda.locator(".gl-finding")).to_contain_text("c[100] to c[127]")
            expect(page.locator(".jp-OutputArea details[class^=gridlens]:not([open])")).to_have_count(2)

            slider = cuda.get_by_label("n", exact=True)
            slider.scroll_into_view_if_needed()
            box = slider.bounding_box()
            page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            page.mouse.down()
            page.mouse.move(box["x"], box["y"] + box["height"] / 2, steps=5)
            page.mouse.up()
            expect(cuda.locator(".gl-finding")).to_contain_text("c[1] to c[31]")
            slider.press("ArrowRight")
            expect(cuda.locator(".gl-finding")).to_contain_text("c[2] to c[31]")
            cuda.get_by_label("n, exactly").fill("128")
            page.keyboard.press("Enter")
            expect(cuda.locator(".gl-verdict")).to_contain_text("no findings")

            cuda.locator("canvas").first.click()
            expect(cuda.locator(".gl-inspector")).to_contain_text("blockIdx.x * blockDim.x + threadIdx.x")
            cuda.get_by_role("button", name="Steps").click()
            cuda.get_by_role("button", name="Step ›").click()
            expect(cuda.locator(".gl-count")).to_contain_text("1 of")

            numba.locator(".gl-finding").click()
            expect(numba.locator(".gl-inspector")).to_contain_text("a[60]")
            self.assertIsNone(page.evaluate("window.injected"))
            command(page, "docmanager:save")

        outputs = [cell["outputs"] for cell in json.loads(path.read_text())["cells"]]
        texts = ["".join(each[0]["data"]["text/plain"]) if each else "" for each in outputs]
        self.assertRegex(texts[1], r"cell.cu:8: error: .*\[out-of-bounds\]")
        self.assertEqual((texts[0], texts[2]), ("", ""))
        self.assertRegex(texts[3], r"In\[3\]:5: error: .*a\[60\]")
        self.assertIn(MARKUP, texts[4])


if __name__ == "__main__":
    unittest.main()
