"""Measures gridlens beside a plain C++ loop and Oclgrind, in one run, and prints Markdown tables."""

import argparse
import array
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent / "workloads"
# Each workload's output buffer, and its type as the array module spells it.
OUTPUTS = {"add": ("c", "f"), "transpose": ("t", "f"), "matmul": ("c", "f"), "mandelbrot": ("image", "B")}
REPEATS = 9


@dataclass
class Sample:
    seconds: float
    as_written: float
    whole: float
    megabytes: float


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, cwd=WORKLOADS, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_gridlens(programs: Path, name: str, *options: str | Path) -> Sample:
    """A fresh process, so that every page is touched for the first time, as on the command line."""
    command = [programs / "gridlens", "run", WORKLOADS / f"{name}.cu", "--json", "--timing", *options]
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        whole = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise SystemExit(f"bench: gridlens failed on {name}")
        output.seek(0)
        seconds = json.load(output)["seconds"]
        return Sample(seconds["execute"], seconds["asWritten"], whole, usage.ru_maxrss / 1024)


def best_of_each(programs: Path, name: str, *variants: list[str]) -> list[Sample]:
    """The variants take turns, so that a busy spell of the machine falls on all alike."""
    rounds = [[run_gridlens(programs, name, *variant) for variant in variants] for _ in range(REPEATS)]
    return [min(samples, key=lambda sample: sample.seconds) for samples in zip(*rounds, strict=True)]


def checksum_of(programs: Path, name: str, scratch: Path) -> int:
    buffer, code = OUTPUTS[name]
    run_gridlens(programs, name, "--dump", scratch)
    values = array.array(code, (scratch / f"{buffer}.bin").read_bytes())
    return sum(int(value) * (index % 251 + 1) for index, value in enumerate(values))


def peer_seconds(checksum: int, *command: str | Path) -> float:
    name, seconds, theirs = output_of(*command).split()
    if int(theirs) != checksum:
        raise SystemExit(f"bench: {command[0]} and gridlens disagree on {name}")
    return float(seconds)


def compare_workloads(programs: Path, scratch: Path, with_oclgrind: bool) -> None:
    if with_oclgrind:
        output_of("cc", "-O2", "oclgrind_host.c", "-lOpenCL", "-o", scratch / "host")
    print(
        "| workload | whole process | execute | first pass | one core | plain loop | Oclgrind | faster | first pass |"
    )
    print("|---" * 9 + "|")
    ratios = []
    for name in OUTPUTS:
        checksum = checksum_of(programs, name, scratch)
        two, one = best_of_each(programs, name, ["--jobs", "2"], ["--jobs", "1"])
        first_pass = two.seconds - two.as_written
        native = min(peer_seconds(checksum, programs / "bench-native", name) for _ in range(3))
        ratios.append(two.seconds / native)
        times = (two.whole, two.seconds, first_pass, one.seconds, native)
        row = f"| {name} | " + " | ".join(f"{seconds * 1e3:.3g} ms" for seconds in times)
        if with_oclgrind:
            slow = peer_seconds(checksum, "oclgrind", "--data-races", "--uninitialized", scratch / "host", name)
            print(f"{row} | {slow:.1f} s | {slow / two.seconds:,.0f} | {slow / first_pass:,.0f} |", flush=True)
        else:
            print(f"{row} | not run | | |", flush=True)
    print(f"\nGeometric mean against the plain loop: {statistics.geometric_mean(ratios):.1f} times.\n")


def compare_sizes(programs: Path) -> None:
    print("| workload | n | time | peak memory | buffers |")
    print("|---" * 5 + "|")
    # The larger size of each is ten times the work, within 3%.
    for name, sizes, rank, buffers in [("add", (1 << 21, 10 << 21), 1, 3), ("matmul", (400, 864), 2, 3)]:
        samples = best_of_each(programs, name, *(["--jobs", "2", "--set", f"n={size}"] for size in sizes))
        for size, sample in zip(sizes, samples, strict=True):
            megabytes = buffers * size**rank * 4 / 2**20
            measured = f"{sample.seconds * 1e3:.0f} ms | {sample.megabytes:.0f} MB"
            print(f"| {name} | {size:,} | {measured} | {megabytes:.0f} MB |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help="leave out Oclgrind, which takes minutes")
    arguments = parser.parse_args()
    with_oclgrind = not arguments.quick and shutil.which("oclgrind") is not None
    with tempfile.TemporaryDirectory() as scratch:
        compare_workloads(arguments.programs, Path(scratch), with_oclgrind)
    compare_sizes(arguments.programs)


if __name__ == "__main__":
    main()
