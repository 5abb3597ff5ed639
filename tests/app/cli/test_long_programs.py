"""Programs that launch many times or never end: what lasts between launches, and what the user sees meanwhile."""

import json
import signal
import subprocess
import unittest

from program import ENVIRONMENT, GRIDLENS, PATIENCE, ROOT, Case, terminal

LOOPS = ROOT / "tests/app/cli/programs/loops.cu"


class Loop(Case):
    def scenario(self, name, *options, status=0):
        return json.loads(self.output("run", LOOPS, "--json", *options, "--", name, status=status))


def places(report):
    return [(finding["kind"], finding.get("launch"), finding.get("range")) for finding in report["findings"]]


class BetweenLaunches(Loop):
    def test_a_repeated_launch_sees_every_change_of_memory(self):
        self.assertEqual(self.scenario("repeats")["stdout"], "0 0 0 6 6 6 6 14 14 14 14 22 ")
        self.assertEqual(self.scenario("sums")["stdout"], "1600 1600 1600 1600 1600 3200 4800 6400 ")

    def test_a_repeated_launch_repeats_its_findings(self):
        twice_each = [("out-of-bounds", launch // 2, [307200, 307455]) for launch in range(10)]
        self.assertEqual(places(self.scenario("overruns", status=1)), twice_each)

    def test_rows_keep_their_values_and_the_one_left_out_is_found(self):
        report = self.scenario("rows", status=1)
        self.assertEqual(report["stdout"], f"{2 * (17 + 4)} {2 * (298 + 8)}")
        self.assertEqual(places(report), [("uninitialized-read", 299 + 200, [200 * 1024, 201 * 1024 - 1])])

    def test_an_early_launch_can_be_explained_after_later_ones_changed_its_memory(self):
        answer = self.output("explain", LOOPS, "--json", "--in-launch", "3", "--element", "to[3073]", "--", "rows")
        self.assertEqual([access["thread"] for access in json.loads(answer)["accesses"]], [[1, 0, 0]])

    def test_row_checks_follow_the_arguments(self):
        self.assertEqual([place[:2] for place in places(self.scenario("steps"))], [("row-overrun", 3)])

    def test_managed_memory_is_the_same_for_host_and_kernels(self):
        report = self.scenario("managed")
        self.assertEqual((report["stdout"], report["findings"]), ("256 160 417 ", []))


class WhileItRuns(Loop):
    def start(self, *words):
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A child would inherit a choice to ignore it.
        child = subprocess.Popen([GRIDLENS, "run", LOOPS, *words], env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)
        self.addCleanup(child.communicate)
        self.addCleanup(child.kill)
        return child

    def test_an_endless_loop_ends_at_a_limit_with_the_report_so_far(self):
        for flag, value in (("--max-launches", "500"), ("--max-file-seconds", "2")):
            report = self.scenario("endless", flag, value, status=1)
            self.assertEqual([place[0] for place in places(report)], ["out-of-bounds", "step-limit"])
            self.assertIn(flag, report["findings"][1]["message"])
            self.assertEqual(report["stdout"], "begun\n")

    def test_output_comes_at_once_and_ctrl_c_gives_the_report(self):
        for name, first in (("sleeps", "begun \\x1b[2Jé\n"), ("endless", "begun\n")):
            child = self.start("--", name)
            self.assertEqual(child.stdout.readline(), first)
            child.send_signal(signal.SIGINT)
            rest = child.stdout.read()
            self.assertEqual(child.wait(PATIENCE), -signal.SIGINT)
            self.assertNotIn("begun", rest)
            self.assertIn("before the run was interrupted", rest)
            if name == "sleeps":
                self.assertIn("[out-of-bounds]", rest)

    def test_a_terminal_shows_the_launch_and_json_says_that_it_is_partial(self):
        with terminal("run", LOOPS, "--json", "--", "endless") as screen:
            self.assertIn(b"begun", screen.read(until=b"running, launch "))
            screen.process.send_signal(signal.SIGINT)
            report = json.loads(screen.read().rsplit(b"\033[K", 1)[1])
        self.assertEqual((report["partial"], report["interrupted"]), (True, True))
        self.assertEqual([place[0] for place in places(report)], ["out-of-bounds"])


if __name__ == "__main__":
    unittest.main()
