"""Assignments in Numba and Triton."""

import unittest

from grading import ASSIGNMENTS, GradingCase

REVERSE = """from numba import cuda
try:
    from places import mirrored
except ImportError:
    mirrored = None

THREADS = 7

@cuda.jit
def reverse(source, target):
    i = cuda.blockIdx.x * THREADS + cuda.threadIdx.x
    if i < source.size:
        target[mirrored(i, source.size)] = source[i]

print(open("my-own-test-data.txt").read())
"""
PLACES = "from numba import cuda\n\n@cuda.jit(device=True)\ndef mirrored(i, n):\n    return n - 1 - i\n"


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
            "right": "from own import TWO\n" + handout.read_text().replace("pass", body.format(", mask=at < n").replace("2 *", "TWO *")),
            "unmasked": "#@ allow out-of-bounds\n" + handout.read_text().replace("pass", body.format("")),
        }
        grades = self.grades(ASSIGNMENTS / "triton-scale.py", answers, suffix=".py")
        self.assert_scores(grades, {"right": 3, "unmasked": 1})
        self.assertEqual(grades["unmasked"]["cases"][1]["smallest"]["size"], "n = 1")

    def test_a_folder_of_scripts_is_confined(self) -> None:
        secret = self.file("hidden words", "private/secret.txt")
        self.file("beside me", "class/data.txt")
        self.file("", "class/sibling.py")
        self.file(f"import numba, sibling\nprint(open('data.txt').read())\nprint(open({str(secret)!r}).read())\n", "class/a.py")
        [result] = self.report("run", self.folder / "class", status=1)["files"]
        self.assertEqual(result["report"]["stdout"], "beside me\n")
        self.assertIn("PermissionError", result["report"]["stderr"])


if __name__ == "__main__":
    unittest.main()
