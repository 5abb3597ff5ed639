"""The Python package: `gridlens.run`, and the magics in an IPython without a browser."""

import dataclasses
import doctest
import os
import signal
import subprocess
import sys
import threading
import unittest

from notebooks import GUARDED, PACKAGE_ENVIRONMENT, PATHS, UNGUARDED, VARIABLES
from program import ROOT, Case

sys.path[:0] = PATHS
os.environ.update(VARIABLES)

import gridlens  # noqa: E402
import numpy as np  # noqa: E402
from gridlens import server  # noqa: E402
from IPython.core.error import UsageError  # noqa: E402
from IPython.core.interactiveshell import InteractiveShell  # noqa: E402
from IPython.utils.capture import capture_output  # noqa: E402
from traitlets.config import Config  # noqa: E402

COPY = "template <class T> __global__ void copy(const T* in, T* out) {\n  out[threadIdx.x] = in[threadIdx.x];\n}"
SHIFT = "__global__ void shift(const float* a, float* b, int n) {\n  int i = threadIdx.x;\n  b[i] = a[(i + 1) % n];\n}"
ENDLESS = "__global__ void spin(volatile int* a) { for (int i = 0; i < 1000000; ++i) a[blockIdx.x] += i; }"
RAMP = np.arange(8, dtype=np.float32)


class Run(Case):
    def test_the_manual_s_examples_hold(self) -> None:
        page = (ROOT / "docs/python-api.md").read_text(encoding="utf-8").replace("\n```\n", "\n\n")
        os.chdir(ROOT)
        examples = doctest.DocTestParser().get_doctest(page, {}, "python-api.md", None, 0)
        failed, attempted = doctest.DocTestRunner().run(examples)
        self.assertEqual((failed, attempted > 0), (0, True))

    def test_importing_it_imports_nothing_heavy(self) -> None:
        code = "import gridlens, sys; print({'numpy', 'IPython', 'anywidget'} & set(sys.modules))"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code], env=PACKAGE_ENVIRONMENT), b"set()\n")

    def test_arrays_come_back_with_their_type_and_shape(self) -> None:
        grid = np.arange(24).reshape(2, 3, 4)
        record = np.array([(1, 2.5), (3, 4.5)], dtype=[("a", "i4"), ("b", "f4")])
        for element, array in (
            ("bool", grid % 3 == 0),
            ("unsigned long long", grid.astype("u8") + 2**63),
            ("short", grid.astype(">i2")),
            ("double", grid.T / 7),
            ("float", grid.astype("f4").reshape(2, 3, 2, 2)[:, ::-1]),
            ("__half", grid.astype("f2")),
            ("float2", (grid * (1 + 2j)).astype("c8")),
            ("Pair", record),
        ):
            with self.subTest(element):
                source = (
                    "#include <cuda_fp16.h>\n" * (element == "__half") + "struct Pair { int a; float b; };\n" + COPY
                )
                out = gridlens.Out(array.shape, array.dtype)
                result = gridlens.run(source, kernel=f"copy<{element}>", grid=1, block=array.size, args=[array, out])
                self.assertEqual(result.findings, ())
                self.assertEqual(result["out"].dtype, array.dtype.newbyteorder("="))
                np.testing.assert_array_equal(result["out"], array)

    def test_numbers_arrive_exactly(self) -> None:
        source = """__global__ void k(double* o, double a, double b, double c, size_t d, long long e, bool f, int* g) {
          o[0] = a; o[1] = b; o[2] = c; o[3] = d == ~size_t(0); o[4] = e; o[5] = f; o[6] = g == nullptr; }"""
        numbers = [np.float64(0.1), -np.inf, np.nan, 2**64 - 1, -(2**63), np.True_, None]
        result = gridlens.run(source, grid=1, block=1, args=[gridlens.Out(7, float), *numbers])
        np.testing.assert_array_equal(result["o"], [0.1, -np.inf, np.nan, 1, -(2.0**63), 1, 1])

    def test_one_array_given_twice_races_with_itself(self) -> None:
        self.assertTrue(gridlens.run(SHIFT, grid=1, block=8, args=[RAMP, RAMP.copy(), 8]))
        result = gridlens.run(SHIFT, grid=1, block=8, args=[RAMP, RAMP, 8])
        [race] = result.findings
        self.assertEqual((bool(result), race.kind, race.line, race.other.line), (False, "race", 3, 3))
        self.assertIs(result["a"], result["b"])
        self.assertEqual(RAMP[0], 0)
        with self.assertRaises(dataclasses.FrozenInstanceError):
            race.line = 4

    def test_arguments_that_do_not_fit_are_refused(self) -> None:
        out = gridlens.Out(8)
        for error, words, changes in (
            (TypeError, "array of float32", {"args": [np.arange(8.0), out, 8]}),
            (TypeError, "takes 3 arguments", {"args": [RAMP, out]}),
            (TypeError, "is a list", {"args": [[1.0] * 8, out, 8]}),
            (TypeError, "no kernel can take", {"args": [np.array(["a"]), out, 8]}),
            (TypeError, "whole number", {"grid": 1000 / 256}),
            (TypeError, "both grid and block", {"block": None}),
            (ValueError, "overlap", {"args": [RAMP, RAMP[1:], 8]}),
            (gridlens.CannotRun, "the kernels are shift", {"kernel": "other"}),
        ):
            with self.subTest(words), self.assertRaisesRegex(error, words):
                gridlens.run(SHIFT, **{"grid": 1, "block": 8, "args": [RAMP, out, 8]} | changes)

    def test_arrays_replace_the_contents_of_directives(self) -> None:
        path = self.file(GUARDED.replace("2 * i", "SCALE * a[i]"))
        result = gridlens.run(path, arrays={"a": [3, 1, 2]}, constants={"n": 3}, defines={"SCALE": 10})
        self.assertEqual((result["c"].tolist(), result["c"].dtype), ([30, 10, 20], np.float32))
        self.assertEqual(result.launches[0].grid, (1, 1, 1))
        for words, arrays in {"no directive declares a buffer 'z'": {"z": RAMP}, "100": {"a": RAMP}}.items():
            with self.assertRaisesRegex(gridlens.CannotRun, words):
                gridlens.run(GUARDED, arrays=arrays)

    def test_a_compile_error_has_its_line(self) -> None:
        with self.assertRaises(gridlens.CannotRun) as caught:
            gridlens.run(SHIFT.replace("b[i]", "c[i]"), grid=1, block=8, args=[RAMP, gridlens.Out(8), 8])
        self.assertEqual(caught.exception.diagnostics[0].line, 3)

    def test_one_process_serves_until_it_dies_or_is_interrupted(self) -> None:
        first = server.current()
        gridlens.run(GUARDED)
        self.assertIs(server.current(), first)
        first._process.kill()
        first._process.wait()
        self.assertTrue(gridlens.run(GUARDED))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
            gridlens.run(ENDLESS, grid=4096, block=1, args=[np.zeros(4096, "i4")])
            signal.pause()  # If the run was refused as too long, or is over already.
        self.assertEqual(gridlens.run(UNGUARDED).findings[0].range, (100, 127))


class Magics(Case):
    def shown(self, line: str, cell: str | None = None) -> str:
        config = Config(HistoryManager={"enabled": False})
        shell = InteractiveShell.instance(ipython_dir=str(self.folder), config=config)
        shell.extension_manager.load_extension("gridlens")
        with capture_output() as captured:
            shell.run_cell_magic("gridlens", line, cell) if cell else shell.run_line_magic("gridlens", line)
        return captured.stdout + "".join(each.data["text/plain"] for each in captured.outputs)

    def test_a_cell_is_checked_and_can_be_asked_about(self) -> None:
        self.assertRegex(self.shown("--set n=40", UNGUARDED), r"cell.cu:8: error: .*c\[40\]")
        self.assertIn("1 * 32 + 9", self.shown("explain --element c[41]"))
        self.assertRegex(self.shown("fix"), r"\+.*i < n")
        with self.assertRaisesRegex(UsageError, "unrecognized arguments: --sett"):
            self.shown("--sett n=1", GUARDED)
        with self.assertRaisesRegex(gridlens.CannotRun, "cell.cu:8"):
            self.shown("", GUARDED.replace("2 * i", "j"))

    def test_only_cells_with_the_user_s_own_launches_get_a_report(self) -> None:
        self.shown("", GUARDED)
        shell = InteractiveShell.instance()
        kernel = 'extern "C" __global__ void k(float* x) { x[threadIdx.x] = 1; }'
        for cell, reports in (
            ("import cupy; x = cupy.arange(8, dtype='f4') * 2", 0),
            (f"cupy.RawKernel({kernel!r}, 'k')((1,), (8,), (x,))", 1),
        ):
            with capture_output() as captured:
                shell.run_cell(cell).raise_error()
            self.assertEqual(len(captured.outputs), reports)

    def test_a_lesson_is_held_to_its_own_cases(self) -> None:
        given = (ROOT / "kernels/lessons/03-ceiling.cu").read_text().partition("//@ begin hidden")[0]
        self.assertRegex(self.shown("--lesson 3", given), r"^Not solved yet\.add")
        self.assertNotIn("hint:", self.shown("--lesson 3", given))
        self.assertIn("hint:", self.shown("--lesson 3 --hints", given))
        self.assertIn("own check fails at n = 129", self.shown("--lesson 3", given.replace("<<<n / 32", "<<<4")))
        self.assertRegex(self.shown("--lesson 3", given.replace("<<<n / 32", "<<<cover(n)")), r"^Solved\.")
        with self.assertRaisesRegex(gridlens.CannotRun, "no lesson 99"):
            self.shown("--lesson 99", given)


if __name__ == "__main__":
    unittest.main()
