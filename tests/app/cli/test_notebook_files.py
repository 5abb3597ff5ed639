"""Notebook files on the command line."""

import json
import unittest

from notebooks import GUARDED, UNGUARDED, notebook
from program import ROOT, Case, gridlens

KERNEL = """%%time
@cuda.jit
def fill(a):
    a[cuda.grid(1)] = 1
"""

PROGRAM = """#include <cstdio>
#include "fill.h"
int main() {
  int* a;
  cudaMalloc(&a, N * sizeof(int));
  fill<<<1, 32>>>(a);
  cudaFree(a);
}
"""


class Notebooks(Case):
    def notebook(self, *cells: str) -> str:
        self.file(notebook(*cells), "lab.ipynb")
        return str(self.folder / "lab.ipynb")

    def test_ipython_s_syntax_works_and_a_finding_names_its_cell(self) -> None:
        kept = self.file("", "kept")
        path = self.notebook(
            "# Title",
            "%matplotlib inline\n%load_ext gridlens\n!nvidia-smi\n!pip install \\\n  numba\n%pip install x",
            "pip install y",
            f"%%bash\nrm {kept}",
            f"\n\n!echo a; rm {kept}\nword = 'spoken'\n"
            "said = !echo {word} \\\n | cat\nprint(said)\nfrom numba import cuda",
            "%%writefile helper.py\nprint('helper', __name__)\nSIZE = 32",
            "!python helper.py\n%run helper.py",
            KERNEL,
            "import asyncio\nawait asyncio.sleep(0)\ndisplay([get_ipython() is not None])\n6 * 7",
            "%%capture\nprint('hidden')",
            "5 * 11;",
            "text = '''\n# %% cell 2\n%d'''\nprint(len(text.split()))",
            "def go(a):\n    %timeit -n 10 -r3 fill[2, SIZE](a)\ngo(cuda.device_array(40))",
        )
        done = gridlens("run", path, "--json", cwd=self.folder)
        report = json.loads(done.stdout)
        [finding] = report["findings"]
        self.assertEqual((done.returncode, finding["kind"]), (1, "out-of-bounds"))
        self.assertEqual(finding["cell"], {"number": 8, "line": 4})
        self.assertEqual(len(report["launches"]), 1)
        shown = [line for line in report["stdout"].splitlines() if not line.startswith(("Ran once", "gridlens plays"))]
        self.assertEqual(shown, ["['spoken']", "Writing helper.py", *["helper __main__"] * 2, "[True]", "42", "5"])
        self.assertEqual(report["stderr"].count("Skipped: pip install"), 3)
        self.assertTrue(kept.exists())

    def test_an_element_is_explained_beside_magics(self) -> None:
        path = self.notebook("!ls\nfrom numba import cuda", KERNEL, "%time fill[2, 32](cuda.device_array(64))")
        explained = self.output("explain", path, "--element", "a[40]")
        self.assertIn("in cell 2, line 4:", explained)
        self.assertIn("1 * 32 + 8", explained)

    def test_what_cannot_run_is_named_with_its_cell(self) -> None:
        for cell, words in {
            "x = 1\n%nonsense": "%nonsense",
            "x = 1\ny = (": "never closed",
            "x = 1\n!nvcc other.cu && ./a.out": "gridlens run other.cu",
            "x = 1\n!cd sub && python k.py": "k.py would run in a shell",
        }.items():
            with self.subTest(cell):
                refusal = self.refusal("run", self.notebook("# Title", "pass", cell))
                self.assertIn(words, refusal)
                self.assertIn("in cell 3, line 2:", refusal)

    def test_a_failing_cell_fails_the_run(self) -> None:
        report = self.report("run", self.notebook("%%time\nx = 1\nassert x == 2", "print('late')"), status=1)
        failure = next(each for each in report["findings"] if each["kind"] == "host-failed")
        self.assertEqual((failure["cell"], report["stdout"]), ({"number": 1, "line": 3}, ""))

    def test_a_notebook_runs_confined(self) -> None:
        path = self.notebook("%time print('in')")
        done = gridlens("run", path, self.file(GUARDED), "--confinement", "optional", "--json")
        report = json.loads(done.stdout)["files"][0]["report"]
        self.assertEqual((report["exit"], report["stdout"][:3], report.get("stderr")), (0, "in\n", None))

    def test_a_lone_cuda_cell_is_the_source(self) -> None:
        path = self.notebook("%load_ext gridlens", "%%gridlens --set n=40\n" + UNGUARDED)
        [finding] = self.report("run", path, status=1)["findings"]
        self.assertEqual((finding["range"], finding["cell"]), ([40, 63], {"number": 2, "line": 8}))
        self.assertIn("in cell 2, line 8:", self.output("explain", path, "--element", "c[3]"))

    def test_a_saved_program_gets_its_header_and_its_macros(self) -> None:
        header = "%%writefile fill.h\n#pragma once\n__global__ void fill(int* a) {\n  a[threadIdx.x] = 1;\n}"
        path = self.notebook(header, "%%writefile p.cu\n" + PROGRAM, "!nvcc -DN=30 p.cu -o p\n!./p")
        [finding] = self.report("run", path, status=1)["findings"]
        self.assertEqual((finding["range"], finding["cell"]), ([30, 31], {"number": 1, "line": 4}))

    def test_each_program_of_a_notebook_is_checked(self) -> None:
        path = self.notebook("%%gridlens\n" + GUARDED, "%%cuda\n" + UNGUARDED, "import json\nprint('hello')")
        text = self.output("run", path, status=1)
        self.assertRegex(text, r"(?s)ipynb#1\n.*no findings.*ipynb#2\n.*out-of-bounds.*ipynb#python\n.*hello")
        files = self.report("run", path, status=1)["files"]
        self.assertEqual([(each["file"][len(path) :], each["passed"]) for each in files][:2], [("#1", 1), ("#2", 0)])
        self.assertIn("name one, as in", self.refusal("explain", path, "--element", "c[0]"))
        self.assertIn("none of its programs (1, 2, python)", self.refusal("run", path + "#3"))
        self.output("run", path + "#1")

    def test_a_kernel_under_an_unknown_magic_does_not_pass(self) -> None:
        done = gridlens("run", self.notebook("%%cuda\n" + GUARDED, "%%nvcc_run\n" + UNGUARDED))
        self.assertEqual(done.returncode, 2)
        self.assertIn("%%nvcc_run", done.stderr)

    def test_an_option_that_would_be_lost_is_refused(self) -> None:
        for magic, words in {"%%gridlens --device t4": "--device", '%%cuda -c "$FLAGS"': "$FLAGS"}.items():
            self.assertIn(words, self.refusal("run", self.notebook(f"{magic}\n{GUARDED}")))

    def test_a_fix_leaves_the_notebook_alone(self) -> None:
        path = self.notebook("%%gridlens\n" + UNGUARDED)
        self.assertIn("does not write notebooks", self.refusal("fix", path, "--write"))
        self.assertEqual((self.folder / "lab.ipynb").read_text(), notebook("%%gridlens\n" + UNGUARDED))

    def test_a_malformed_notebook_gets_a_clear_error(self) -> None:
        for text, words in {
            "": "JSON is broken",
            '{\n"cells": [': "at line 2",
            "[" * 100_000 + "]" * 100_000: 'no list of "cells"',
            '{"cells": [3]}': 'cell 1 has no "cell_type"',
            '{"cells": [{"cell_type": "code", "source": [1]}]}': "cell 1 is not text",
            '{"cells": [{"cell_type": "code", "source": "\\u0000"}]}': "null character",
            '{"cells": [], "metadata": 7}': "no code",
            '{"cells": [], "metadata": {"kernelspec": {"language": "julia"}}}': "language is julia",
            '{"worksheets": []}': "format 3",
        }.items():
            with self.subTest(text[:60]):
                self.assertIn(words, self.refusal("run", self.file(text, "bad.ipynb")))

    def test_lessons_become_notebooks_without_their_hidden_lines(self) -> None:
        worked_on = self.file("mine", "02-many-blocks.ipynb")
        self.assertIn("kept the 1 already there", self.output("lessons", self.folder))
        self.assertEqual(worked_on.read_text(), "mine")
        lessons = sorted(path.stem for path in (ROOT / "kernels/lessons").glob("*.cu"))
        self.assertEqual(sorted(path.stem for path in self.folder.iterdir()), lessons)
        self.assertFalse([path for path in self.folder.iterdir() if "begin hidden" in path.read_text()])
        [finding] = self.report("run", self.folder / "03-ceiling.ipynb", status=1)["findings"]
        self.assertEqual((finding["kind"], finding["range"]), ("unwritten", [96, 99]))


if __name__ == "__main__":
    unittest.main()
