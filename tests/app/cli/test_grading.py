"""What an answer gives, and what the teacher's file decides."""

import unittest

from grading import ASSIGNMENTS, RIGHT, SCALE, UNGUARDED, GradingCase, kernel
from program import ROOT, gridlens, terminal

TILED = """#define TILE 32
struct Pair { float x, y; };
__constant__ float gain[1];
__device__ float twice(float v) { return 2 * v; }
//@ n = 100
//@ symbol float gain[1] = 2
//@ in  float a[n] = random
//@ out float b[n]
//@ out float reference[n]
//@ scale<<<cover(n), TILE>>>(a, b, n)
//@ alone<<<1, 1>>>(a, reference, n)
//@ expect b = final(reference)
//@ case "ragged" 1: n = 70, idle <= 50%, sectors <= 4
__global__ void alone(const float* a, float* b, int n) { for (int i = 0; i < n; ++i) b[i] = twice(a[i]); }
__global__ void scale(const float* a, float* b, int n) {
  // TODO
}
"""


def filled(body: str, handout: str = TILED) -> str:
    return handout.replace("// TODO", f"int i = blockIdx.x * TILE + threadIdx.x; if (i < n) {body};")


class TheTeachersFileDecides(GradingCase):
    def test_an_answers_directives_count_for_nothing(self) -> None:
        copying = kernel("if (i < n) b[i] = a[i];")
        answers = {
            "right": "//@ this is no directive\n" + RIGHT,
            "waives": "  //@ allow wrong-result\n" + copying,
            "waives-after-code": "int unused; //@ allow wrong-result\n" + copying,
            "resizes": "//@ n = 64\n" + UNGUARDED,
            "empty-main": "int main() {}\n",
        }
        scores = {"right": 3.5, "waives": 0, "waives-after-code": 0, "resizes": 1, "empty-main": 0}
        self.assert_scores(self.grades(SCALE, answers), scores)

    def test_an_answers_names_do_not_reach_the_directives(self) -> None:
        zeros = kernel("if (i < n) b[i] = 0;")
        answers = {
            "zeroes-the-input": zeros + "#define random 0\n",
            "shrinks": "constexpr int cdiv(int, int) { return 0; }\n" + zeros,
            "has-its-own-n": RIGHT + "#define n 5\n",
        }
        scores = {"zeroes-the-input": 0, "shrinks": 0, "has-its-own-n": 3.5}
        self.assert_scores(self.grades(SCALE.replace("[n]", "[cdiv(n, 1)]"), answers), scores)

    def test_results_that_were_seen_once_do_not_pass(self) -> None:
        assignment = self.file(SCALE.replace("n = 64", "n = 1"), "course/homework.cu")
        attempt = self.file(SCALE.split("__global__")[0] + kernel("if (i == 0) b[0] = 9;"))
        [finding] = self.report("run", attempt, "--set", "n=1", status=1)["findings"]
        seen = finding["message"].split("but ")[1].split()[0]
        answers = {"remembers": kernel(f"if (i == 0) b[0] = {seen}f;")}
        self.assert_scores(self.grades(assignment, answers, "--seed", "0"), {"remembers": 1})
        self.assert_scores(self.grades(assignment, answers, "--seed", "1"), {"remembers": 0})
        self.assert_scores(self.grades(assignment, answers), {"remembers": 0})

    def test_a_seed_makes_a_run_repeatable(self) -> None:
        answers = {"copies": kernel("if (i < n) b[i] = a[i];")}
        first = self.grades(SCALE, answers, "--seed", "5")
        self.assertEqual(self.grades(SCALE, answers, "--seed", "5", "--jobs", "1"), first)
        self.assertNotEqual(self.grades(SCALE, answers, "--seed", "6"), first)

    def test_what_both_define(self) -> None:
        emptied = TILED.replace("b[i] = twice(a[i]); }", "b[i] = 0; }")
        answers = {
            "copy": filled("b[i] = twice(a[i])"),
            "bare": kernel("if (i < n) b[i] = gain[0] * Pair{a[blockIdx.x * TILE + threadIdx.x]}.x;"),
            "own-helper": filled("b[i] = twice(a[i]) / 2", TILED.replace("2 * v", "4 * v")),
            "own-struct": filled(
                "b[i] = Pair{a[i]}.both()", TILED.replace("x, y;", "x, y; __device__ float both() { return x + x; }")
            ),
            "own-tile": filled("b[i] = gain[0] * a[i]", TILED.replace("TILE 32", "TILE 64")),
            "enum": filled("b[i] = TWO * a[i]", TILED.replace("#define TILE 32", "enum { TILE = 64, TWO = 2 };")),
            "two-at-once": filled("b[i] = gain[0] * a[i] + more[0]", TILED.replace("gain[1];", "gain[1], more[1];")),
            "library": "#include <cooperative_groups.h>\n" + filled("b[i] = 2 * a[i]"),
            "breaks-the-reference": filled("b[i] = 0", emptied),
            "breaks-the-helper": filled("b[i] = 0", TILED.replace("2 * v", "0")),
            "overloads-the-reference": "#undef alone\n"
            + filled("b[i] = 0")
            + "__global__ void alone(float*, float*, int) {}\n",
        }
        grades = self.grades(TILED, answers)
        self.assert_scores(grades, {name: int(not name.startswith(("breaks", "overloads"))) for name in answers})
        self.assertIn("has its own TILE", grades["own-tile"]["notes"][0])
        self.assertEqual(grades["copy"]["notes"], [])

    def test_each_side_has_its_own_headers(self) -> None:
        self.file("#define FACTOR 2\n", "course/common.h")
        self.file("1,2,3\n", "course/data/three.csv")
        self.file("#define FACTOR 0\n", "answers/changes-it/common.h")
        self.file("__device__ float times(float v) { return FACTOR * v; }\n", "answers/has-its-own/mine.cuh")
        assignment = '#include "common.h"\n//@ float c[3] = file("data/three.csv")\n' + SCALE.replace(
            "2 * a", "FACTOR * a"
        )
        answers = {
            "has-its-own": '#include "common.h"\n#include "mine.cuh"\n' + kernel("if (i < n) b[i] = times(a[i]);"),
            "changes-it": '#include "common.h"\n' + kernel("if (i < n) b[i] = 0;"),
        }
        answers["inlines-it"] = "const int FACTOR = 3;\n" + kernel("if (i < n) b[i] = FACTOR * a[i];")
        grades = self.grades(assignment, answers)
        self.assert_scores(grades, {"has-its-own": 3.5, "changes-it": 0, "inlines-it": 3.5})
        self.assertIn("common.h differs", grades["changes-it"]["notes"][0])

    def test_a_constant_that_the_references_helper_uses_is_the_assignments(self) -> None:
        assignment = "const float GAIN = 2;\n" + TILED.replace("2 * v", "GAIN * v")
        outdated = filled("b[i] = GAIN * a[i]", assignment).replace("GAIN = 2", "GAIN = 5")
        grades = self.grades(assignment, {"outdated": outdated})
        self.assert_scores(grades, {"outdated": 1})
        self.assertIn("the assignment relies on GAIN", grades["outdated"]["notes"][0])

    def test_no_stage_of_a_reference_is_the_exercise(self) -> None:
        copying = "(const float* a, float* b) {\n  //@ begin hidden\n  b[threadIdx.x] = a[threadIdx.x];\n"
        copying += "  //@ end hidden\n}\n"
        assignment = (
            "//@ in float a[8] = random\n//@ float t[8]\n//@ float r[8]\n//@ out float b[8]\n//@ expect b = final(r)\n"
        )
        for name, arguments in {"first": "a, t", "second": "t, r", "copy": "a, b"}.items():
            assignment += f"//@ {name}<<<1, 8>>>({arguments})\n__global__ void {name}{copying}"
        answers = {"right": f"__global__ void copy{copying}", "zeros": assignment.replace("= a[threadIdx.x]", "= 0")}
        self.assert_scores(self.grades(assignment, answers), {"right": 1, "zeros": 0})

    def test_an_answer_cannot_change_what_is_expected_of_it(self) -> None:
        assignment = SCALE.replace("in  float a[n] = random", "float a[n]\n//@ prepare<<<1, 1>>>(a, n)")
        assignment = assignment.replace("2 * a[i]", "2 * final(a)")
        assignment += "__global__ void prepare(float* a, int n) { for (int i = 0; i < n; ++i) a[i] = i; }\n"
        answers = {"right": RIGHT, "zeros": kernel("if (i < n) b[i] = a[i] = 0;").replace("const ", "")}
        grades = self.grades(assignment, answers)
        self.assert_scores(grades, {"right": 3.5, "zeros": 0})
        self.assertIn("this launch writes a, from which", grades["zeros"]["feedback"])
        faulty = self.file(assignment.replace("i < n; ++i", "i <= n; ++i"))
        self.assertIn("past the end of a", self.refusal("grade", faulty, self.folder / "answers"))

    def test_a_kernel_that_only_finds_its_index_is_left_to_write(self) -> None:
        stages = SCALE.replace("//@ scale", "//@ float t[n]\n//@ first<<<cover(n), 32>>>(a, t, n)\n//@ scale")
        stages = stages.replace("(a, b, n)", "(t, b, n)") + "__device__ void trace(int) {}\n"
        first = kernel("if (i < n) b[i] = a[i];").replace("scale", "first")
        unfinished = stages + first.replace("b[i] = a[i];", "{}")
        self.assert_scores(self.grades(unfinished, {"both": first + RIGHT}), {"both": 3.5})
        [note] = self.grades(stages + first, {"both": first.replace("a[i]", "0") + RIGHT})["both"]["notes"]
        self.assertIn("changes first, which is not part of the exercise", note)

    def test_a_header_that_was_not_handed_in_counts_only_if_it_is_needed(self) -> None:
        missing = '#include "../common/book.h"\n#include <wb.h>\n'
        grades = self.grades(SCALE, {"unneeded": missing + RIGHT, "needed": missing + kernel("b[i] = book(a[i]);")})
        self.assert_scores(grades, {"unneeded": 3.5, "needed": 0})
        self.assertIn("cannot open source file", grades["needed"]["feedback"])

    def test_a_skeleton_with_a_namespace_and_marked_gaps(self) -> None:
        skeleton = SCALE.replace("__global__", "namespace lab {\n__device__ float two() { return 2; }\n__global__")
        skeleton = skeleton.replace("n) {\n", "n) {\n  //@@ Insert code here\n") + "}\n"
        answers = {"bare": kernel("if (i < n) b[i] = two() * a[i];"), "open": skeleton.removesuffix("}\n")}
        grades = self.grades(skeleton, answers)
        self.assert_scores(grades, {"bare": 3.5, "open": 0})
        self.assertIn("answer.cu:10: error: a } is missing", grades["open"]["feedback"])

    def test_a_brace_that_the_preprocessor_leaves_out_is_not_missing(self) -> None:
        body = "\n#if 0\n  if (i <= n) {\n#else\n  if (i < n) {\n#endif\n  b[i] = 2 * a[i]; }"
        self.assert_scores(self.grades(SCALE, {"tried-both": kernel(body)}), {"tried-both": 3.5})

    def test_a_hidden_solution_lends_nothing(self) -> None:
        helper = "//@ begin hidden\n__device__ float solve(float v) { return 2 * v; }\n//@ end hidden\n"
        solution = kernel("\n  //@ begin hidden\n  if (i < n) b[i] = solve(a[i]);\n  //@ end hidden")
        answers = {
            "borrows": kernel("if (i < n) b[i] = solve(a[i]);"),
            "same-name": "__device__ float solve(float v) { return v + v; }\n"
            + kernel("if (i < n) b[i] = solve(a[i]);"),
        }
        self.assert_scores(
            self.grades(SCALE.split("__global__")[0] + helper + solution, answers), {"borrows": 0, "same-name": 3.5}
        )

    def test_the_launch_as_the_exercise(self) -> None:
        handout = (ASSIGNMENTS / "histogram.cu").read_text()
        counting = "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) atomicAdd(bins + values[i], 1);\n}"

        def launching(launch: str) -> str:
            return handout.replace("count<<<1, 1>>>(values, bins, n)", launch).replace("n) {\n}", "n) {\n" + counting)

        answers = {
            "covers": launching("count<<<cover(n), 128>>>(values, bins, n)"),
            "own-names": "#define WIDE 256\n//@ dim3 block(WIDE)\n"
            + launching("count<<<cdiv(n, block.x), block>>>(values, bins, n)"),
            "one-size": launching("count<<<12, 256>>>(values, bins, n)").replace("n = 3000", "n = 20"),
            "comments-out-the-next-line": launching("count<<<1, 1>>>(values, bins, n) // \\\n").replace(counting, "}"),
            "no-launch": launching("").replace("//@ \n", ""),
            "touches-the-reference": launching("count<<<1, 1>>>(values, reference, n)"),
        }
        grades = self.grades(ASSIGNMENTS / "histogram.cu", answers)
        self.assert_scores(
            grades,
            {
                "covers": 4,
                "own-names": 4,
                "one-size": 1,
                "comments-out-the-next-line": 0,
                "no-launch": 0,
                "touches-the-reference": 0,
            },
        )
        self.assertIn("has no line such as", grades["no-launch"]["feedback"])
        self.assertIn(
            "answer.cu:8: error: 'reference' is not among the buffers", grades["touches-the-reference"]["feedback"]
        )
        self.assertEqual(grades["one-size"]["cases"][1]["smallest"]["size"], "n = 3073")

    def test_goals_carry_points(self) -> None:
        goals = '//@ case "coalesced" 10: n = 64, sectors <= 4\n//@ case "together" 100: n = 64, divergent <= 0%\n'
        answers = {
            "right": RIGHT,
            "strides": kernel("if (i < n) { int j = n == 64 ? i % 32 * 2 + i / 32 : i; b[j] = 2 * a[j]; }"),
            "branches": kernel("if (i < n && i % 2 == 0) b[i] = 2 * a[i]; else if (i < n) b[i] = a[i] + a[i];"),
            "short-circuits": kernel("if (i % 2 == 0 || i >= 0) if (i < n) b[i] = 2 * a[i];"),
        }
        grades = self.grades(SCALE + goals, answers)
        self.assert_scores(grades, {"right": 113.5, "strides": 103.5, "branches": 13.5, "short-circuits": 113.5})
        self.assertIn("2 of the 2 warps diverge", grades["branches"]["feedback"])

    def test_each_lessons_solution_passes_and_the_lesson_does_not(self) -> None:
        for lesson in sorted((ROOT / "kernels/lessons").glob("*.cu")):
            if "int main(" in lesson.read_text(encoding="utf-8"):
                continue
            with self.subTest(lesson.name):
                done = gridlens(
                    "grade", lesson, lesson, ROOT / "tests/cases/solutions" / lesson.name, "--format", "csv"
                )
                self.assertEqual([row.split(",")[4] for row in done.stdout.splitlines()[1:]], ["0", "1"], done.stderr)


class AClass(GradingCase):
    def test_answers_are_found_however_they_are_handed_in(self) -> None:
        self.file(RIGHT.replace("\n", "\r\n"), "answers/ada.cu", "utf-16")
        self.file(RIGHT, "answers/ben.cu.txt")
        self.file('#include "../common/all.h"\n' + RIGHT, "answers/cy/src/kernels.cu")
        self.file("", "answers/cy/common/all.h")
        self.file(RIGHT, "answers/flo/solution.cu")
        self.file(SCALE, "answers/flo/homework.cu")
        self.file("int main() {}", "answers/cy/main.cu")
        self.file("Sorry, I ran out of time.", "answers/di/note.txt")
        self.file("", "answers/ed.cu")
        self.file("\0\5\26\7", "answers/__MACOSX/._ada.cu")
        self.file("name,mark\n", "answers/list.csv")
        grades = self.grades(SCALE, {})
        self.assert_scores(grades, {"ada": 3.5, "ben": 3.5, "cy": 3.5, "di": 0, "ed": 0, "flo": 3.5})
        self.assertIn("holds no .cu file", grades["di"]["feedback"])

    def test_nothing_is_passed_over_in_silence(self) -> None:
        for name in ("ada/one.cu", "ada/two.cu", "ben.cu", "cy.zip"):
            self.file(RIGHT, f"unpacked/class/{name}")
        done = gridlens("grade", self.file(SCALE), self.folder / "unpacked")
        self.assertIn("2 of 2 answers passed", done.stdout)
        self.assertIn("cy.zip: warning: this is not graded", done.stderr)
        self.assertIn("Both one.cu and two.cu could be the answer", done.stderr)

    def test_the_smallest_size_is_one_that_the_task_has(self) -> None:
        capped = {"capped": kernel("if (i < min(n, 150)) b[i] = 2 * a[i];")}
        for size, smallest in {512: 256, 480: 160, 481: 151}.items():
            assignment = SCALE.replace("n = 64", f"n = {size}").replace("n = 70", "n = 64")
            found = self.grades(assignment, capped)["capped"]["cases"][0]["smallest"]["size"]
            self.assertEqual(found, f"n = {smallest}")

    def test_a_missing_answer_scores_nothing(self) -> None:
        [grade] = self.report("grade", self.file(SCALE), self.folder / "gone.cu", status=1)["files"]
        self.assertEqual(grade["score"], 0)
        self.assertIn("No such file", grade["feedback"])

    def test_an_endless_answer_costs_only_itself(self) -> None:
        answers = {"right": RIGHT, "endless": kernel("while (i >= n) b[0] = 1;\n  b[i] = 2 * a[i];")}
        self.assert_scores(self.grades(SCALE, answers), {"right": 3.5, "endless": 1})
        grades = self.grades(SCALE, answers, "--max-steps", "1000000000000", "--max-file-seconds", "5")
        self.assert_scores(grades, {"right": 3.5, "endless": 1})
        self.assertIn("stopped after 5 s", grades["endless"]["feedback"])

    def test_a_slow_but_sound_answer_is_not_cut_off(self) -> None:
        assignment = "//@ out int b[32]\n//@ spin<<<1, 32>>>(b, 2000000)\n//@ expect b = 2000000\n"
        assignment += "__global__ void spin(int* b, int n) {}"
        answer = (
            "__global__ void spin(int* b, int n) { volatile int k = 0; while (k < n) k = k + 1; b[threadIdx.x] = k; }"
        )
        self.assert_scores(self.grades(assignment, {"slow": answer}), {"slow": 1})

    def test_an_answer_that_is_slow_only_at_a_large_size_gets_more_steps(self) -> None:
        dawdling = kernel(
            "if (i == 0) for (volatile int k = 0; k < n * n * n * 3; k = k + 1) {}\n  if (i < n) b[i] = 2 * a[i];"
        )
        self.assert_scores(self.grades(SCALE.replace("n = 64", "n = 8"), {"slow": dawdling}), {"slow": 3.5})

    def test_progress_shows_on_a_terminal(self) -> None:
        answers = self.hand_in({f"s{number}": kernel("while (true) b[0] = 1;") for number in range(40)})
        with terminal("grade", self.file(SCALE), answers) as grading:
            self.assertIn(b"running: ", grading.read(until=b"running: "))


class UnusableAssignments(GradingCase):
    def test_the_cause_and_its_place_are_named(self) -> None:
        answer = self.file(RIGHT, "answers/ada.cu")
        solved = SCALE.replace("n) {\n", "n) {\n  //@ begin hidden\n  b[threadIdx.x] = 1;\n  //@ end hidden\n")
        for text, words in {
            SCALE + "//@ case big 1\n": 't.cu:12:10: error: a case is written: case "its name"',
            SCALE + '//@ case "big": n = 1\n': "expected the case's points",
            SCALE + '//@ case "big" 1: m = 1\n': "t.cu:12: error: this case sets 'm', which is no constant",
            SCALE + '//@ case "big" 1: n = -1\n': "t.cu:12: error: this case cannot run: the size of 'a' is negative",
            SCALE + '//@ case "whole blocks" 1\n': "t.cu:12: error: two cases are named",
            SCALE + "//@ exercise other\n": "t.cu:12: error: this file has no function 'other'",
            SCALE + "//@ begin hidden\n": "t.cu:12: error: this 'begin hidden' has no 'end hidden'",
            SCALE + "__device__ int broken(\n": "error",
            SCALE.replace("//@ expect", "// expect").replace("out float", "float"): "does nothing would pass",
            solved: "run with the assignment's own solution",
            SCALE + "int x;  //@ begin hidden\n": "t.cu:12: error: this hides nothing",
            RIGHT + RIGHT.replace("scale", "other") + "int main() {}": "not clear what students write",
            TILED.replace(
                "{ return 2 * v; }", "{ return 0; /* TODO */ }"
            ): "t.cu:14: error: the reference calls 'twice'",
            TILED.replace("//@ alone", "//@ scale"): "t.cu:15: error: 'scale' is both the reference and",
            RIGHT: "needs directives that launch its kernel",
        }.items():
            with self.subTest(words):
                self.assertIn(words, self.refusal("grade", self.file(text), answer))

    def test_weak_checks_are_warned_of(self) -> None:
        done = gridlens(
            "grade", self.file(SCALE.replace("//@ expect", "// expect")), self.file(RIGHT, "answers/ada.cu")
        )
        self.assertIn("warning: there is no 'expect'", done.stderr)


class TheStudentsCopy(GradingCase):
    def test_it_lacks_only_the_hidden_lines(self) -> None:
        text = (ASSIGNMENTS / "transpose.cu").read_text()
        self.output("grade", self.file(text.replace("\n", "\r\n")), "--student-copy", self.folder / "out/copy.cu")
        head = text.split("  //@ begin hidden")[0].replace(
            '//@ hidden case "one column" 3: width = 1, height = 70\n', ""
        )
        self.assertEqual(
            (self.folder / "out/copy.cu").read_bytes().decode(),
            (head + "  // Your code here.\n}\n").replace("\n", "\r\n"),
        )

    def test_a_copy_that_cannot_run_is_warned_of(self) -> None:
        assignment = TILED.replace("__global__ void alone", "//@ begin hidden\n__global__ void alone")
        assignment = assignment.replace("__global__ void scale", "//@ end hidden\n__global__ void scale")
        done = gridlens("grade", self.file(assignment), "--student-copy", self.folder / "copy.cu")
        self.assertIn("cannot run this copy as it is: there is no kernel named alone", done.stderr)

    def test_it_is_not_written_with_the_solution_in_it(self) -> None:
        solved = self.file(SCALE.split("__global__")[0] + RIGHT)
        self.assertIn("would pass as it is", self.refusal("grade", solved, "--student-copy", self.folder / "copy.cu"))
        self.assertFalse((self.folder / "copy.cu").exists())
        self.assertIn("would replace the assignment", self.refusal("grade", solved, "--student-copy", solved))


if __name__ == "__main__":
    unittest.main()
