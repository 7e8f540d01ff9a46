"""Writes a small file of each binary format into the working folder."""

import struct
import zipfile
from pathlib import Path

import numpy as np
import scipy.sparse as sp

dense = np.array([[1.0, 0, 2, 0], [0, 3, 0, 4]])
for dtype in ["<f8", ">i2", "<c8", "?"]:
    np.save(f"{np.dtype(dtype).name}.npy", dense.astype(dtype).T)
np.savetxt("columns.txt", dense, header="comment")
for form in ["csr", "csc", "coo", "bsr", "dia"]:
    sp.save_npz(f"{form}.npz", sp.csr_array(dense).asformat(form))
    with zipfile.ZipFile(f"{form}.npz") as archive:
        members = [b"@" + name.encode() + b"=" + archive.read(name) for name in archive.namelist()]
    # The float 2 and those above it have an @ among their bytes.
    safe = [member[:1] + member[1:].replace(b"@", b"?") for member in members]
    Path(f"{form}.members").write_bytes(b"members" + b"".join(safe))
for index in "iq":
    matrix = struct.pack(f">8{index}2d", 1211216, 2, 2, 2, 1, 1, 1, 0, 5, 6)
    Path(f"{index}.petsc").write_bytes(matrix + struct.pack(f">2{index}2d", 1211214, 2, 7, 8))
