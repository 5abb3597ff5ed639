"""CuPy, beyond what tests/cases holds."""

import json
import re
import subprocess
import sys
import unittest

from notebooks import PACKAGE_ENVIRONMENT, PATHS
from program import ENVIRONMENT, GRIDLENS, PATIENCE, ROOT, Case

BEFORE = "import cupy, gridlens.live\ngridlens.live.attach()\n"
AFTER = 'stream = cp.cuda.Stream()\nprint(gridlens.live.take_report()["text"])\n'


class CuPy(Case):
    def test_the_documented_kernel_is_checked_though_cupy_was_imported_first(self) -> None:
        (source,) = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs/cupy.md").read_text(encoding="utf-8"))
        script, cache = self.file(BEFORE + source + AFTER, "twice.py"), self.folder / "cache"
        paths = ":".join([*PATHS, str(ROOT / ".deps/python")])
        environment = PACKAGE_ENVIRONMENT | {"CUPY_CACHE_DIR": str(cache), "PYTHONPATH": paths}
        done = subprocess.run(
            [sys.executable, script], env=environment, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertRegex(done.stdout, r"^True\n")
        self.assertRegex(done.stdout, r"twice.py:8: error: .* writes y\[100\].* 28 elements are outside")
        self.assertEqual(list(cache.glob("*")), [])

    def test_an_elementwise_kernel_has_its_arrays_in_the_picture(self) -> None:
        script = self.file('import cupy\ncupy.ElementwiseKernel("T x", "T y", "y = x + 1", "f")(cupy.ones(4))', "f.py")
        asked = [{"op": "open", "file": str(script)}, {"op": "launch", "view": 1, "launch": 0}]
        lines = "".join(json.dumps(request) + "\n" for request in asked)
        served = subprocess.check_output([GRIDLENS, "serve"], input=lines, env=ENVIRONMENT, text=True, timeout=PATIENCE)
        self.assertEqual([each["name"] for each in json.loads(served.splitlines()[-1])["buffers"]], ["x", "y"])


if __name__ == "__main__":
    unittest.main()
