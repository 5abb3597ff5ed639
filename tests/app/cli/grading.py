"""What the tests of grading share."""

import json
from pathlib import Path
from typing import Any

from program import ROOT, Case, gridlens

ASSIGNMENTS = ROOT / "kernels/assignments"

SCALE = """// Scale
//@ n = 100
//@ in  float a[n] = random
//@ out float b[n]
//@ scale<<<cover(n), 32>>>(a, b, n)
//@ expect b = 2 * a[i]
//@ case "whole blocks" 1: n = 64
//@ hidden case "an overhang" 2.5: n = 70

__global__ void scale(const float* a, float* b, int n) {
}
"""


def kernel(body: str) -> str:
    head = "__global__ void scale(const float* a, float* b, int n) {\n"
    return head + f"  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  {body}\n}}\n"


RIGHT = kernel("if (i < n) b[i] = 2 * a[i];")
UNGUARDED = kernel("b[i] = 2 * a[i];")


class GradingCase(Case):
    def hand_in(self, answers: dict[str, str], suffix: str = ".cu") -> Path:
        """Each answer gets a folder of its own."""
        for student, text in answers.items():
            self.file(text, f"answers/{student}/answer{suffix}")
        return self.folder / "answers"

    def grades(self, assignment: str | Path, answers: dict[str, str], *words: str, suffix: str = ".cu") -> Any:
        """The graded answers, by student."""
        path = assignment if isinstance(assignment, Path) else self.file(assignment, f"course/homework{suffix}")
        done = gridlens("grade", path, self.hand_in(answers, suffix), "--json", *words)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        files = json.loads(done.stdout)["files"]
        self.assertEqual(done.returncode, int(not all(each["passed"] for each in files)))
        return {each["student"]: each for each in files}

    def assert_scores(self, grades: Any, scores: dict[str, float]) -> None:
        feedback = "\n".join(f"{student}:\n{grade['feedback']}" for student, grade in grades.items())
        self.assertEqual({student: grade["score"] for student, grade in grades.items()}, scores, feedback)
