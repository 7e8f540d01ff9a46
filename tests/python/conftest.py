import os
from pathlib import Path

import pytest
import scipy.sparse as sp


@pytest.fixture
def poisson():
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(12, 12))
    return sp.csr_array(sp.kronsum(line, line))


@pytest.fixture
def matrices():
    if not os.environ.get("WEFT_TEST_DATA"):
        pytest.skip("WEFT_TEST_DATA names no folder")
    return Path(os.environ["WEFT_TEST_DATA"]) / "matrices"
