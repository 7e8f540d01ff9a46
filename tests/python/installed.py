"""Solves with the installed package. For a wheel, it also checks where each library came from."""

import re
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg  # noqa: F401 (so that all that SciPy needs is loaded beforehand)


def loaded():
    return set(re.findall(r"/\S+\.so\S*", Path("/proc/self/maps").read_text()))


before = loaded()
import pyweft as weft

line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(200, 200))
A = sp.kronsum(line, line)
assert np.allclose(weft.solve(A, A @ np.ones(200**2), method="direct", device="cpu"), 1)
package = Path(weft.__file__).parent
assert (package / "share/doc/weft/README.md").exists()
assert (package / "share/doc/weft/notices.md").exists()
if sys.argv[1].endswith(".whl"):
    added = loaded() - before
    assert any("libdmumps" in path for path in added), added
    foreign = {path for path in added if not Path(path).is_relative_to(package)}
    assert all(re.search(r"/lib(c|m|z|gcc_s|stdc\+\+)\.so", path) for path in foreign), foreign
