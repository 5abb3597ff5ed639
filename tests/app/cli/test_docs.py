"""Runs what the README and the manual show."""

import json
import re
import shlex
import unittest
from typing import Any

from program import GRIDLENS, ROOT, Case, gridlens

PATHS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES = "".join(path.read_text(encoding="utf-8") for path in PATHS)


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES, re.MULTILINE | re.DOTALL)


def part_of(value: Any, like: Any) -> Any:
    if isinstance(like, dict):
        return {key: part_of(value[key], like[key]) for key in like}
    return [part_of(*pair) for pair in zip(value, like, strict=True)] if isinstance(like, list) else value


class Docs(Case):
    maxDiff = None

    def test_commands_print_what_is_shown(self) -> None:
        sessions = [each for block in blocks("console") for each in re.split(r"(?m)^\$ gridlens ", block)[1:]]
        self.assertTrue(sessions)
        for session in sessions:
            command, *shown = session.splitlines()
            with self.subTest(command):
                done = gridlens(*shlex.split(command))
                self.assertEqual((done.stdout + done.stderr).splitlines(), shown)

    def test_the_report_has_the_fields_shown(self) -> None:
        [shown] = map(json.loads, blocks("json"))
        report = json.loads(gridlens("run", "kernels/lessons/03-ceiling.cu", "--json").stdout)
        self.assertEqual(part_of(report, like=shown), shown)

    def test_shell_lines_run(self) -> None:
        for name, example in {"answers": "01-vector-add.cu", "images": "02-image.cu"}.items():
            self.file((ROOT / "kernels/examples" / example).read_text(encoding="utf-8"), f"{name}/ada.cu")
        (self.folder / "kernels").symlink_to(ROOT / "kernels")
        lines = [line for block in blocks("sh") for line in block.splitlines() if line.startswith("gridlens ")]
        self.assertTrue(lines)
        for line in lines:
            words = shlex.split(line.partition(" > ")[0], comments=True)[1:]
            if words[0] == "plot" and not GRIDLENS.with_name("gridlens-gui").exists():
                continue
            with self.subTest(line):
                done = gridlens(*words, cwd=self.folder)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_experiments_run(self) -> None:
        for language, name in {"cuda": "t.cu", "python": "t.py", "mathematica": "t.wl"}.items():
            self.assertTrue(blocks(language))
            for source in blocks(language):
                with self.subTest(source):
                    is_faulty = ("// Task:" in source and "begin hidden" not in source) or "// Mistake:" in source
                    self.assertIn("Result: ", self.output("run", self.file(source, name), status=int(is_faulty)))

    def test_every_option_is_described(self) -> None:
        commands = re.findall(r"(?m)^  ([a-z]+) ", gridlens("--help").stdout)
        self.assertIn("translate", commands)
        for command in commands:
            for option in re.findall(r"(?m)^ +(?:-\w,)?(--?[\w-]+)", gridlens(command, "--help").stdout):
                self.assertTrue(re.search(rf"`[^`\n]*{option}\b", PAGES), f"{command} {option}")

    def test_links_and_paths_lead_somewhere(self) -> None:
        for path in PATHS:
            text = path.read_text(encoding="utf-8")
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", text)):
                target = path.parent / file if file else path
                self.assertTrue(target.exists(), f"{path.name}: {file}")
                if anchor:
                    headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], path)
            for named in re.findall(r"(?<![\w/-])((?:app|core|kernels|scripts|tests)/[a-z0-9_./-]*[a-z0-9])", text):
                self.assertTrue((ROOT / named).exists(), f"{path.name}: {named}")


if __name__ == "__main__":
    unittest.main()
