"""Measures `gridlens grade` on a class of 200, beside single runs of the same answers, and prints a Markdown table."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ANSWERS = ROOT / "tests/cases/grading/answers"
STUDENTS = 200


def seconds_of(*command: str | Path) -> float:
    started = time.perf_counter()
    if subprocess.run(command, capture_output=True, check=False).returncode > 1 and "grade" in command:
        raise SystemExit("bench: gridlens could not grade")
    return time.perf_counter() - started


def main() -> None:
    gridlens = Path(sys.argv[1]) / "gridlens"
    kinds = sorted(ANSWERS.iterdir())
    classes = {"All right": [ROOT / "kernels/assignments/transpose.cu"], "Mistakes, 20 endless loops among them": kinds}
    print("| 200 answers, 5 cases | Time | An answer, in single runs |\n|---|---|---|")
    for name, files in classes.items():
        with tempfile.TemporaryDirectory() as scratch:
            assignment = Path(scratch, "transpose.cu")
            fifth = '//@ case "large" 1: width = 257, height = 129\n'
            assignment.write_text((ROOT / "kernels/assignments/transpose.cu").read_text() + fifth)
            folder = Path(scratch, "answers")
            folder.mkdir()
            for number in range(STUDENTS):
                (folder / f"{number}.cu").write_text(files[number % len(files)].read_text() + f"// {number}\n")
            single = min(seconds_of(gridlens, "run", ANSWERS / "right.cu") for _ in range(5))
            whole = seconds_of(gridlens, "grade", assignment, folder, "--seed", "1")
        print(f"| {name} | {whole:.0f} s | {whole / STUDENTS / single:.1f} |")


if __name__ == "__main__":
    main()
