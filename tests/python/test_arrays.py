"""On the default device, whichever that is."""

import gc
import weakref

import numpy as np
import pytest
import pyweft as weft


@pytest.mark.parametrize("dtype", ["?", "i1", "u4", "i8", "f2", "f4", ">f8", "g", "c8", "c16"])
def test_any_dtype_and_layout(dtype):
    given = (np.arange(24) % 5).astype(dtype).reshape(2, 3, 4)
    for view in given, given.T, given[:, ::-1, ::2], given[0, 0, 0], given[:0]:
        assert np.array_equal(weft.to_device(view).numpy(), view)


def test_a_copy_is_apart_from_its_source():
    given = np.ones(3)
    array = weft.to_device(given)
    given[:] = 2
    assert np.asarray(array).tolist() == [1, 1, 1]
    assert repr(array) == f"<Array of shape (3,), float64, on {weft.default_device().id}>"
    assert weft.default_device() in weft.devices()


def test_dlpack_shares_memory_and_keeps_its_owner():
    given = np.arange(6.0).reshape(2, 3)
    owner = weakref.ref(given)
    back = np.from_dlpack(weft.from_dlpack(given))
    assert np.shares_memory(given, back)
    del given
    gc.collect()
    assert owner() is not None and back.tolist() == [[0, 1, 2], [3, 4, 5]]
    del back
    gc.collect()
    assert owner() is None
    with pytest.raises(BufferError, match="contiguous"):
        weft.from_dlpack(np.ones(4)[::2])


def test_dlpack_on_the_device():
    array = weft.to_device([1.0, 2.0])
    assert np.from_dlpack(array, device="cpu").tolist() == [1, 2]
    if array.device.backend == "opencl":
        with pytest.raises(BufferError, match="numpy"):
            array.__dlpack__()
    else:
        shared = weft.from_dlpack(array)
        del array
        assert shared.device == weft.default_device() and shared.numpy().tolist() == [1, 2]


def test_arrays_stay_on_the_device(poisson):
    matrix = weft.Matrix(poisson)
    x = np.random.default_rng(1).random((144, 3))
    product = matrix @ weft.to_device(x)
    assert np.allclose(product.numpy(), poisson @ x)
    found = weft.solve(matrix, product, method="cg", preconditioner=lambda r: r / 4)
    assert isinstance(found, weft.Array) and np.allclose(found.numpy(), x)


def test_a_real_operator_gives_an_array_for_a_complex_one(poisson):
    x = np.arange(144) * (1 + 2j)
    found = weft.Factorization(poisson) @ weft.to_device(poisson @ x)
    assert isinstance(found, weft.Array) and np.allclose(found.numpy(), x)
