"""scripts/check-layers fails on each kind of violation, and on nothing else."""

import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check-layers"

SOUND_TREE = {
    "core/CMakeLists.txt": "set(layers base platform model engine queries session)",
    "core/base/text.cpp": "#include <fmt/core.h>\n#include <string>",
    "core/platform/process.cpp": '#include <unistd.h>\n#include "core/base/text.hpp"',
    "core/engine/run.cpp": "bool repeats = plan.traits().repeatsLoads;",
    "core/session/runs.hpp": '#include "core/model/run.hpp"',
    "core/session/runs.cpp": '#include "core/queries/judge.hpp"',
    "app/cli/main.cpp": '#include <unistd.h>\n#include "core/session/runs.hpp"',
    "app/gui/main.cpp": '#include <QWidget>\n#include "core/scenes/picture.hpp"',
    "app/worker/main.cpp": '#include "core/engine/gpu/device_protocol.hpp"',
}

VIOLATIONS = [
    ("core/extra/file.cpp", "", "not among the layers"),
    ("core/engine/bad.cpp", '#include "core/queries/judge.hpp"', "core/engine may include only"),
    ("core/engine/bad.cpp", "#  include <core/queries/judge.hpp>", "core/engine may include only"),
    ("core/engine/bad.cpp", '#include "../queries/judge.hpp"', "core/engine may include only"),
    ("core/session/bad.cpp", '#include "app/cli/options.hpp"', "core/session may include only"),
    ("core/model/bad.hpp", "#include <QString>", "no Qt"),
    ("app/cli/bad.cpp", '#include "core/queries/judge.hpp"', "the programs may include only"),
    ("app/gui/views/bad.hpp", "#include <core/platform/files.hpp>", "the programs may include only"),
    ("core/session/bad.hpp", '#include "core/queries/judge.hpp"', "a header of core/session"),
    ("core/base/bad.cpp", "#include <unistd.h>", "only core/platform"),
    ("core/queries/deep/bad.cpp", "#include <sys/mman.h>", "only core/platform"),
    ("core/engine/bad.cpp", "#include <csignal>", "only core/platform"),
    ("core/engine/bad.cpp", "bool skips = spoken == Language::Triton;", "names no language"),
    ("core/engine/bad.cpp", "bool skips = plan.language != Cuda;", "names no language"),
    ("app/cli/bad.cpp", "#include <QString>", "only app/gui"),
    ("app/worker/bad.cpp", '#include "app/gui/theme.hpp"', "only app/gui"),
]


def check(files: dict[str, str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        return subprocess.run([SCRIPT, root], capture_output=True, text=True, check=False)


class CheckLayers(unittest.TestCase):
    def test_a_sound_tree_passes(self) -> None:
        result = check(SOUND_TREE)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "", ""))

    def test_each_violation_fails_with_its_place_and_its_rule(self) -> None:
        for name, text, rule in VIOLATIONS:
            with self.subTest(name=name, text=text):
                result = check(SOUND_TREE | {name: text})
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{name}:1:" if text else str(Path(name).parent), result.stdout)
                self.assertIn(rule, result.stdout)


if __name__ == "__main__":
    unittest.main()
