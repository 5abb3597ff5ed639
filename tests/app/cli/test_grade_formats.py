"""What grading prints and writes, and the autograders and the manual's homework that are built on it."""

import base64
import csv
import io
import json
import os
import re
import shutil
import struct
import subprocess
import tarfile
import unittest
import zipfile
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from grading import ASSIGNMENTS, RIGHT, SCALE, UNGUARDED, GradingCase, kernel
from program import ENVIRONMENT, GRIDLENS, PATIENCE, ROOT

NASTY = '=1+1 <img src=x onerror="a()"> & \x1b[2J'
# From "Autograder Specifications" in Gradescope's documentation.
RESULT_FIELDS = {"score", "execution_time", "output", "output_format", "test_output_format", "test_name_format"}
RESULT_FIELDS |= {"visibility", "stdout_visibility", "extra_data", "tests", "leaderboard"}
TEST_FIELDS = {"score", "max_score", "status", "name", "name_format", "number", "output", "output_format", "tags"}
TEST_FIELDS |= {"visibility", "extra_data"}


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.text = ""
        self.images: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            self.images.append(dict(attrs)["src"] or "")

    def handle_data(self, data: str) -> None:
        self.text += data


class Formats(GradingCase):
    def setUp(self) -> None:
        super().setUp()
        self.assignment = self.file(SCALE.replace("whole blocks", "@whole <b>"), "course/homework.cu")
        quoting = UNGUARDED.replace("2 * a[i];", f"2 * a[i];  // {NASTY}")
        self.answers = self.hand_in({"ada": RIGHT, "ben": UNGUARDED, "cy": kernel("b[i] = 2 * a[i]"), NASTY: quoting})

    def graded(self, *words: str | Path) -> str:
        return self.output("grade", self.assignment, self.answers, "--seed", "1", *words, status=1)

    def test_the_table_names_the_commonest_mistakes(self) -> None:
        table = self.graded()
        self.assertRegex(table, r"\nben +1  \+- +out-of-bounds in a, line 3\n")
        self.assertRegex(table, r"first mistakes:\n +2  out-of-bounds in a: .*ben\n +1  cannot-run: cy\n")
        self.assertIn("1 of 4 answers passed every case", table)
        self.assertNotIn("\x1b", table)

    def test_feedback_has_the_finding_the_smallest_size_and_a_picture(self) -> None:
        grades = json.loads(self.graded("--json", "--feedback", self.folder / "pages"))
        [case] = [each["cases"][1] for each in grades["files"] if each["student"] == "ben"]
        self.assertEqual([case["findings"][0][key] for key in ("kind", "line")], ["out-of-bounds", 3])
        self.assertEqual(case["smallest"]["size"], "n = 1")
        png = base64.b64decode(case["picture"].removeprefix("data:image/png;base64,"), validate=True)
        self.assertEqual(png[1:4], b"PNG")
        self.assertGreater(min(struct.unpack(">II", png[16:24])), 30)

        page = Page((self.folder / "pages" / f"{NASTY}.html").read_text())
        self.assertIn(case["picture"], page.images)
        self.assertTrue(all(image.startswith("data:image/png") for image in page.images))
        for words in ("1 of 3.5 points", "if (i < n)", "n = 1:", '// =1+1 <img src=x onerror="a()"> &'):
            self.assertIn(words, page.text)

    def test_csv_keeps_text_as_text(self) -> None:
        header, *rows = csv.reader(io.StringIO(self.graded("--format", "csv")))
        self.assertEqual(
            header, ["student", "file", "score", "points", "passed", "'@whole <b>", "an overhang", "first mistake"]
        )
        self.assertTrue(rows[0][0].startswith("'=1+1 <img"))
        self.assertEqual(rows[1], ["ada", str(self.answers / "ada/answer.cu"), "3.5", "3.5", "1", "1", "2.5", ""])

    def test_junit_has_a_suite_for_each_student(self) -> None:
        suites = ElementTree.fromstring(self.graded("--format", "junit"))
        self.assertEqual([(each.get("tests"), each.get("failures")) for each in suites], [("2", n) for n in "1012"])
        [failure] = suites.findall("testsuite[@name='ben']/testcase[@name='an overhang']/failure")
        self.assertEqual(failure.get("type"), "out-of-bounds")

    def test_gradescope_gets_its_published_fields(self) -> None:
        results = json.loads(
            self.output("grade", self.assignment, self.answers / NASTY, "--format", "gradescope", status=1)
        )
        self.assertLessEqual(results.keys(), RESULT_FIELDS)
        self.assertEqual((results["score"], results["output"], results["test_name_format"]), (1, "", "text"))
        for test in results["tests"]:
            self.assertLessEqual(test.keys(), TEST_FIELDS)
        self.assertEqual(
            [(each["score"], each["max_score"], each["status"], each["visibility"]) for each in results["tests"]],
            [(1, 1, "passed", "visible"), (0, 2.5, "failed", "after_published")],
        )
        self.assertIn("<img src=x", Page(results["tests"][1]["output"]).text)
        several = self.refusal("grade", self.assignment, *self.answers.iterdir(), "--format", "gradescope")
        self.assertIn("holds one answer", several)


class Scripts(GradingCase):
    def shell(self, script: str, status: int = 0, **variables: str) -> str:
        path = os.pathsep.join([str(self.folder / "bin"), str(GRIDLENS.parent), ENVIRONMENT["PATH"]])
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.folder,
            env=ENVIRONMENT | {"PATH": path} | variables,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def script(self, name: str, commands: str) -> None:
        self.file(f"#!/bin/sh\n{commands}\n", name).chmod(0o755)

    def test_the_gradescope_autograder(self) -> None:
        # Installing a system and building in it take minutes and root, so those programs are stand-ins.
        for name in ("apt-get", "cmake"):
            self.script(f"bin/{name}", "")
        self.script("bin/debootstrap", 'mkdir "$3"')
        self.script("bin/chroot", 'cd "$1" && shift && exec "$@"')
        self.script("tree/scripts/set-up", "")
        self.script("tree/scripts/build", f"mkdir gridlens/build && ln -s '{GRIDLENS.parent}' gridlens/build/bin")
        shutil.copytree(ROOT / "examples/gradescope", self.folder / "source")
        with tarfile.open(self.folder / "source/gridlens.tar.gz", "w:gz") as archive:
            archive.add(self.folder / "tree", ".")
        self.file(SCALE, "source/assignment.cu")
        self.file(UNGUARDED, "submission/my homework/scale.cu")
        results = self.file("", "results/results.json")

        self.shell("source/setup.sh && source/run_autograder", AUTOGRADER=str(self.folder))
        self.assertEqual([each["score"] for each in json.loads(results.read_text())["tests"]], [1, 0])
        self.file(SCALE + "//@ case\n", "source/assignment.cu")
        self.shell("source/run_autograder", status=2, AUTOGRADER=str(self.folder))
        self.assertFalse(results.exists())

    def test_the_github_classroom_workflow(self) -> None:
        workflow = (ROOT / "examples/github-classroom/classroom.yml").read_text()
        [command] = re.findall(r"run: (gridlens .*)", workflow)
        self.file(SCALE, "course/scale.cu")
        shutil.copy(ROOT / "examples/github-classroom/report.py", self.folder / "course")
        self.file(UNGUARDED, "answer/scale.cu")
        self.shell(command, FILE="scale.cu", GITHUB_OUTPUT="output", GITHUB_STEP_SUMMARY="summary")
        result = json.loads(base64.b64decode((self.folder / "output").read_text().removeprefix("result=")))
        self.assertEqual((result["status"], result["max_score"]), ("fail", 3.5))
        self.assertEqual([(each["status"], each["score"]) for each in result["tests"]], [("pass", 1), ("fail", 0)])
        heading, _, *feedback = (self.folder / "summary").read_text().splitlines()
        self.assertEqual(heading, "## 1 of 3.5 points")
        self.assertTrue(feedback and all(line.startswith("    ") for line in feedback))

    def test_the_manuals_homework(self) -> None:
        page = (ROOT / "docs/teaching.md").read_text()
        assignment = re.findall(r"(?s)```cuda\n(.*?)```", page)[0]
        self.assertEqual(assignment, (ASSIGNMENTS / "transpose.cu").read_text())
        hand_out, grade, upload, pack = re.findall(r"(?s)```bash\n(.*?)```", page)
        self.file(assignment, "transpose.cu")
        self.shell(hand_out)

        handout = (self.folder / "handout/transpose.cu").read_text()
        place = "int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;\n  "
        copy = "b[x * height + y] = a[y * width + x];"
        self.file(assignment, "answers/ada.cu")
        self.file(handout.replace("// Your code here.", place + copy), "answers/ben.cu")
        self.file("__device__ bool within(int i, int n) { return i < n; }\n", "answers/cy/helpers.cuh")
        guarded = handout.replace(
            "// Your code here.", f"{place}if (within(x, width) && within(y, height))\n    {copy}"
        )
        self.file('#include "helpers.cuh"\n\n' + guarded, "answers/cy/transpose.cu")
        self.assertIn(re.findall(r"(?s)```text\n(answer .*?)```", page)[0], self.shell(grade, status=1))
        self.assertTrue((self.folder / "feedback/ben.html").exists())
        self.shell(upload, status=1)
        with (self.folder / "grades.csv").open() as grades:
            self.assertEqual(
                {row["student"]: row["score"] for row in csv.DictReader(grades)}, {"ada": "10", "ben": "2", "cy": "8"}
            )

        (self.folder / "gridlens").symlink_to(ROOT)
        self.script("bin/git", 'touch "$5"')  # These tests may be running from an archive.
        self.shell(pack.replace("~/", "./"))
        names = zipfile.ZipFile(self.folder / "autograder.zip").namelist()
        self.assertEqual(sorted(names), ["assignment.cu", "gridlens.tar.gz", "run_autograder", "setup.sh"])


if __name__ == "__main__":
    unittest.main()
