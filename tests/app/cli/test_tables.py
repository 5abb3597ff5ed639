"""`gridlens table` prints the rows of the window's Table tab."""

import csv
import io
import unittest

from program import Case

FILL = """//@ n = 10
//@ limit = n
//@ out float c[n]
//@ fill<<<cover(n), 4>>>(c, limit)
__global__ void fill(float* c, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < limit) c[i] = -6.0f / i;
}
"""
STAGE = """//@ int data[8] = 10 * i
//@ stage<<<2, 4>>>(data)
//@ stage<<<1, 2>>>(data)
__global__ void stage(int* data) {
  __shared__ int tile[4];
  tile[threadIdx.x] = data[blockIdx.x * 4 + threadIdx.x];
  __syncthreads();
  data[blockIdx.x * 4 + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
"""


class Table(Case):
    def test_there_is_a_row_for_each_thread(self) -> None:
        rows = list(csv.DictReader(io.StringIO(self.output("table", self.file(FILL), "--csv"))))
        self.assertEqual([row["state"] for row in rows], 10 * ["inside"] + 2 * ["outside"])
        self.assertEqual([rows[6][name] for name in ("x", "threadIdx.x", "blockIdx.x", "gridDim.x")], list("6213"))

    def test_elements_are_filtered_and_sorted(self) -> None:
        words = ("table", self.file(FILL), "--buffer", "c", "--set", "limit=12")
        rows = self.report(*words, "--filter", "blockIdx.x >= 1 and threadIdx.x>1", "--sort", "Element", "--descending")
        self.assertEqual(
            [(row["element"], row["value"], row["state"]) for row in rows["rows"]],
            [
                ("c[11]", None, "out of bounds"),
                ("c[10]", None, "out of bounds"),
                ("c[7]", -0.85714287, "written"),
                ("c[6]", -1, "written"),
            ],
        )
        self.assertEqual(self.report(*words, "--filter", "race")["rows"], [])

    def test_text_stays_text(self) -> None:
        words = ("table", self.file(FILL), "--buffer", "c")
        lines = self.output(*words, "--csv").splitlines()
        self.assertTrue(lines[1].startswith('"c[0]","\'-inf","written",1,0,'), lines[1])
        self.assertTrue(lines[2].startswith('"c[1]",-6,"written",1,0,'), lines[2])
        self.assertEqual(self.report(*words)["rows"][0]["value"], "-inf")

    def test_a_shared_array_is_that_of_one_block_and_launch(self) -> None:
        def values(*words: str) -> list[int | None]:
            return [row["value"] for row in self.report("table", self.file(STAGE), "--buffer", "tile", *words)["rows"]]

        self.assertEqual(values("--block", "1"), [40, 50, 60, 70])
        self.assertEqual(values("--in-launch", "1"), [30, 20, None, None])

    def test_text_for_people_is_aligned_and_short(self) -> None:
        lines = self.output("table", self.file(FILL), "--set", "n=300").splitlines()
        self.assertTrue(lines[0].startswith("  x  y  z   state  threadIdx.x"), lines[0])
        self.assertTrue(lines[200].startswith("199  0  0  inside            3"), lines[200])
        self.assertEqual(lines[201:], ["and 100 more; --csv prints them all"])

    def test_a_large_launch_is_listed_in_parts(self) -> None:
        idle = self.file("//@ idle<<<1025, 1024>>>()\n__global__ void idle() {}\n")
        words = ("table", idle, "--max-blocks", "1")
        rows = self.report(*words, "--filter", "x > 1048574, x <= 1048576")["rows"]
        self.assertEqual([row["blockIdx.x"] for row in rows], [1023, 1024])
        self.assertEqual(len(self.report(*words, "--part", "1")["rows"]), 1024)
        self.assertIn("--part 0 to 1", self.refusal(*words, "--csv", "--sort", "x"))

    def test_mistakes_are_named(self) -> None:
        for words, complaint in {
            "--buffer d": "there is no array 'd'; the arrays are c",
            "--block 3": "there is no block (3, 0, 0) in a grid of 3",
            "--in-launch 1": "there is no launch 1",
            "--part 1": "there is no part 1; the last is 0",
            "--sort size": "there is no column 'size'",
            "--filter x>many": "x > needs a number",
            "--descending": "--descending requires --sort",
        }.items():
            with self.subTest(words):
                self.assertIn(complaint, self.refusal("table", self.file(FILL), *words.split()))


if __name__ == "__main__":
    unittest.main()
