#!/usr/bin/env python3
"""The irisbatch command of a wheel: becomes the program in the package, without importing NumPy."""

import os
import sys
from importlib.util import find_spec

package = find_spec("irisbatch")
if package is None or package.origin is None:
    sys.exit("irisbatch: its Python package is missing; install it again")
os.execv(os.path.join(os.path.dirname(package.origin), "bin", "irisbatch"), sys.argv)
