"""Files that NumPy, SciPy and PETSc write and read themselves."""

import gzip
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import pyweft as weft
import scipy.io
import scipy.sparse as sp

COMMAND = Path(weft.__file__).parent / "bin/weft"


def sample(dtype=float, shape=(6, 8)):
    return sp.random_array(shape, density=0.4, rng=5, dtype=dtype, format="csr")


def same(a, b):
    a, b = (x.toarray() if sp.issparse(x) else x for x in (a, b))
    return a.shape == b.shape and np.array_equal(a, b)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex128, np.int16])
def test_npz(tmp_path, form, dtype):
    A = sample(dtype)
    sp.save_npz(
        tmp_path / "a",
        A.tobsr((3, 2)) if form == "bsr" else A.asformat(form),
        compressed=form != "csc",
    )
    assert same(weft.read(tmp_path / "a.npz"), A)
    weft.write(tmp_path / "b.npz", A)
    assert same(sp.load_npz(tmp_path / "b.npz"), A)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_large_npz_is_read_whole_and_checked(tmp_path, compressed):
    path = tmp_path / "a.npz"
    A = sample(shape=(400, 500))
    sp.save_npz(path, A, compressed=compressed)
    assert same(weft.read(path), A)
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(ValueError, match="damaged"):
        weft.read(path)
    A.data[-1] = np.inf
    sp.save_npz(path, A, compressed=compressed)
    with pytest.raises(ValueError, match="not finite"):
        weft.read(path)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", "c16", ">c8", "i1", "u8", "?"])
def test_npy(tmp_path, dtype):
    dense = (9 * sample().toarray()).astype(dtype)
    for array in dense, dense.T, dense[0]:
        np.save(tmp_path / "a.npy", array)
        assert same(weft.read(tmp_path / "a.npy"), array)
        weft.write(tmp_path / "b.npy", array)
        assert same(np.load(tmp_path / "b.npy"), array)


def test_text(tmp_path):
    dense = sample().toarray()
    for array in dense, dense[:, 0]:
        np.savetxt(tmp_path / "a.dat.gz", array, header="a title")
        assert same(weft.read(tmp_path / "a.dat.gz"), array)
        weft.write(tmp_path / "b.txt", array)
        assert same(np.loadtxt(tmp_path / "b.txt"), array)
    (tmp_path / "c").write_bytes(b"\xef\xbb\xbf 1\r\n\r\n+2.5D0 # two\r\n-3")
    assert weft.read(tmp_path / "c").tolist() == [1, 2.5, -3]


def test_a_large_matrix_market_file_and_the_line_of_its_fault(tmp_path):
    A = sp.random_array((3000, 3000), density=0.02, rng=1, format="csr")
    scipy.io.mmwrite(tmp_path / "a.mtx", A, precision=17)
    lines = (tmp_path / "a.mtx").read_text().replace(" real ", " float ").splitlines()
    lines[70000:70000] = ["", "% a comment"]
    (tmp_path / "a.mtx").write_text("\r\n".join(lines))
    assert (weft.read(tmp_path / "a.mtx") != A).nnz == 0
    for changed, text in [
        ([*lines[:150000], "1 1 x", *lines[150000:]], ":150001: 'x' is not a number"),
        ([*lines, "1 1 x"], f":{len(lines) + 1}: more entries"),
        (lines[:-1], f":{len(lines) - 1}: file ends after"),
    ]:
        (tmp_path / "a.mtx").write_text("\n".join(changed))
        with pytest.raises(ValueError, match=text):
            weft.read(tmp_path / "a.mtx")


@pytest.mark.parametrize("index", ["i4", "i8"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_petsc_by_its_manual(tmp_path, index, dtype):
    A, b = sample(dtype), np.arange(6).astype(dtype)
    matrix = (
        np.r_[1211216, A.shape, A.nnz, np.diff(A.indptr), A.indices].astype(">" + index).tobytes()
    )
    matrix += A.data.astype(">" + dtype).tobytes()
    vector = np.array([1211214, 6], ">" + index).tobytes() + b.astype(">" + dtype).tobytes()
    (tmp_path / "a").write_bytes(matrix + vector)
    assert same(weft.read(tmp_path / "a"), A) and same(weft.read(tmp_path / "a", vector=True), b)
    if index == "i4" and dtype != "f4":
        weft.write(tmp_path / "b.petsc", A)
        assert (tmp_path / "b.petsc").read_bytes() == matrix


def test_petsc_itself(tmp_path):
    PETSc = pytest.importorskip("petsc4py.PETSc", reason="PETSc is not installed")
    A, b = sample(), np.arange(6.0) / 7
    viewer = PETSc.Viewer().createBinary(str(tmp_path / "a"), "w")
    PETSc.Mat().createAIJ(A.shape, csr=(A.indptr, A.indices, A.data)).view(viewer)
    PETSc.Vec().createWithArray(b).view(viewer)
    viewer.destroy()
    assert same(weft.read(tmp_path / "a"), A) and same(weft.read(tmp_path / "a", vector=True), b)
    weft.write(tmp_path / "A.petsc", A)
    weft.write(tmp_path / "b.petsc", b)
    loaded = PETSc.Mat().load(PETSc.Viewer().createBinary(str(tmp_path / "A.petsc")))
    assert same(sp.csr_array(loaded.getValuesCSR()[::-1], shape=A.shape), A)
    assert same(PETSc.Vec().load(PETSc.Viewer().createBinary(str(tmp_path / "b.petsc"))).array, b)


def test_other_files_are_told_how_to_convert(tmp_path):
    scipy.io.savemat(tmp_path / "matlab", {"A": sample()}, appendmat=False)
    scipy.io.hb_write(tmp_path / "boeing", sp.csc_matrix(sample(shape=(6, 6))))
    (tmp_path / "triplets").write_text("1 1 2.5\n2 2 1\n")
    (tmp_path / "ragged").write_text("1 2\n3\n")
    (tmp_path / "petsc").write_bytes(struct.pack(">2id", 1211214, 2**30, 1))
    np.save(tmp_path / "objects", np.array([{}]))
    np.save(tmp_path / "nan", [1, np.nan])
    np.savez(tmp_path / "several", a=[1], b=[2])
    for name, text in {
        "matlab": "loadmat", "boeing": "hb_read", "triplets": "coordinate real general", "ragged": ":2: ",
        "petsc": "cut short", "objects.npy": "dtype", "nan.npy": "not finite", "several.npz": "save_npz",
    }.items():  # fmt: skip
        with pytest.raises(ValueError, match=text):
            weft.read(tmp_path / name)
    with pytest.raises(FileNotFoundError):
        weft.read(tmp_path / "missing")


@pytest.mark.parametrize("ending", ["npy", "npz", "petsc", "txt", "mtx"])
def test_a_failed_write_or_a_cut_file_loses_nothing_silently(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    weft.write(path, sample())
    whole = path.read_bytes()
    with pytest.raises(ValueError, match="not finite"):
        weft.write(path, sample() * np.inf)
    assert path.read_bytes() == whole
    for length in range(1, len(whole), 7) if ending not in ("txt", "mtx") else []:
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError):
            weft.read(path)


def test_convert_goes_round(tmp_path):
    scipy.io.mmwrite(tmp_path / "0.mtx", sample(), precision=17)
    names = ["0.mtx", "1.npz", "2.petsc", "3.npy", "4.txt", "5.petsc", "6.npz", "7.mtx.gz"]
    for k in range(7):
        subprocess.run([COMMAND, "convert", names[k], names[k + 1]], cwd=tmp_path, check=True)
    with gzip.open(tmp_path / "7.mtx.gz") as text:
        assert same(scipy.io.mmread(text), sample())
    assert same(sp.load_npz(tmp_path / "1.npz"), sample())
