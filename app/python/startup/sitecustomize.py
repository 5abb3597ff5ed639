"""`gridlens python` puts this on the path, so that it runs first in Python and in each Python that that starts."""

import importlib.machinery
import importlib.util
import os
import sys

from gridlens import live

live.attach()
live.report_at_exit()

# This file hides any other of its name.
_rest = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
if (_hidden := importlib.machinery.PathFinder.find_spec(__name__, _rest)) and _hidden.loader:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))
