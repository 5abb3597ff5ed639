"""Assignments that are whole programs, Numba or Triton."""

import unittest

from grading import ASSIGNMENTS, GradingCase
from program import ROOT

REVERSE = """from numba import cuda
try:
    from places import mirrored
except ImportError:
    mirrored = None

THREADS = 7
if True:
    SHIFT = 2
SHIFT -= 2

@cuda.jit
def reverse(source, target):
    i = cuda.blockIdx.x * THREADS + cuda.threadIdx.x
    if i < source.size:
        target[mirrored(i, source.size)] = source[i + SHIFT]

print(open("my-own-test-data.txt").read())
"""
PLACES = "from numba import cuda\n\n@cuda.jit(device=True)\ndef mirrored(i, n):\n    return n - 1 - i\n"


class Programs(GradingCase):
    def test_a_whole_program_drives_the_kernel(self) -> None:
        handout = self.folder / "handout.cu"
        self.output("grade", ASSIGNMENTS / "saxpy-program.cu", "--student-copy", handout)
        body = "int i = blockIdx.x * blockDim.x + threadIdx.x; "
        answers = {
            "right": handout.read_text().replace("// Your code here.", body + "if (i < n) y[i] += a * x[i];"),
            "other-types": "__global__ void saxpy(float a, float* x, float* y, size_t n) {"
            + body
            + "if (i < n) y[i] += a * x[i]; }",
            "unguarded": handout.read_text().replace("// Your code here.", body + "y[i] += a * x[i];"),
            "never-fails": handout.read_text().replace("wrong == 0 ? 0 : 1", "0"),
        }
        grades = self.grades(ASSIGNMENTS / "saxpy-program.cu", answers)
        self.assert_scores(grades, {"right": 3, "other-types": 3, "unguarded": 1, "never-fails": 0})
        self.assertIn("answer.cu:11: error", grades["unguarded"]["feedback"])
        self.assertIn("elements are wrong", grades["never-fails"]["feedback"])

    def test_host_code_of_an_answer_cannot_skip_the_check(self) -> None:
        lesson = ROOT / "kernels/lessons/28-count-bytes.cu"
        leaving = "#include <unistd.h>\n#include <cstdlib>\n" + lesson.read_text()
        answers = {call: leaving.replace("cudaFree(squares);", f"{call}(0);") for call in ("exit", "_exit")}
        answers["on-the-cpu"] = (
            "__global__ void idle() {}\n"
            "void fetchSquares(int* host, int n) { idle<<<1, 1>>>(); for (int i = 0; i < n; ++i) host[i] = i * i; }"
        )
        grades = self.grades(lesson, answers)
        self.assertIn("no kernel writes anything", grades.pop("on-the-cpu")["feedback"])
        for grade in grades.values():
            self.assertIn("the answer ends the program", grade["feedback"])


class Python(GradingCase):
    def test_numba(self) -> None:
        assignment = (ASSIGNMENTS / "numba-reverse.py").read_text()
        self.file(PLACES, "answers/right/places.py")
        bare = "@cuda.jit\ndef reverse(source, target):\n    i = cuda.grid(1)\n"
        answers = {
            "right": REVERSE,
            "unguarded": bare + "    target[N - 1 - i] = source[i]\n",
            "exits": "import sys\nONE = sys.exit(0)\n" + bare + "    target[0] = ONE\n",
            "does-not-parse": bare + "    if i\n",
        }
        grades = self.grades(assignment, answers, suffix=".py")
        self.assert_scores(grades, {"right": 3, "unguarded": 1, "exits": 0, "does-not-parse": 0})
        self.assertIn("answer.py:4: error", grades["unguarded"]["feedback"])
        self.assertIn("answer.py:2: error: the answer ends the program", grades["exits"]["feedback"])
        self.assertIn("answer.py:4: error: expected ':'", grades["does-not-parse"]["feedback"])

    def test_triton(self) -> None:
        handout = self.folder / "handout.py"
        self.output("grade", ASSIGNMENTS / "triton-scale.py", "--student-copy", handout)
        self.file("import triton.language as tl\nTWO = tl.constexpr(2)\n", "answers/right/own.py")
        body = "at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)\n    tl.store(y + at, 2 * tl.load(x + at{0}){0})"
        answers = {
            "right": "from own import TWO\n"
            + handout.read_text().replace("pass", body.format(", mask=at < n").replace("2 *", "TWO *")),
            "unmasked": "#@ allow out-of-bounds\n" + handout.read_text().replace("pass", body.format("")),
        }
        grades = self.grades(ASSIGNMENTS / "triton-scale.py", answers, suffix=".py")
        self.assert_scores(grades, {"right": 3, "unmasked": 1})
        self.assertEqual(grades["unmasked"]["cases"][1]["smallest"]["size"], "n = 1")

    def test_a_folder_of_scripts_is_confined(self) -> None:
        secret = self.file("hidden words", "private/secret.txt")
        self.file("beside me", "class/data.txt")
        self.file("", "class/sibling.py")
        self.file(
            f"import numba, sibling\nprint(open('data.txt').read())\nprint(open({str(secret)!r}).read())\n",
            "class/a.py",
        )
        [result] = self.report("run", self.folder / "class", status=1)["files"]
        self.assertEqual(result["report"]["stdout"], "beside me\n")
        self.assertIn("PermissionError", result["report"]["stderr"])


if __name__ == "__main__":
    unittest.main()
