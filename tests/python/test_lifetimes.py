"""What keeps an operator's functions alive, and what lets them go."""

import gc
import weakref

import numpy as np
import pyweft as weft


class Model:
    def __init__(self):
        self.operator = weft.Operator(self.double, (3, 3), adjoint=self.double)
        self.solver = weft.Solver(self.operator, method="cg", preconditioner=self.double)

    def double(self, x):
        return 2 * x


def test_an_object_that_holds_an_operator_of_its_own_method_is_collected():
    model = weakref.ref(Model())
    gc.collect()
    assert model() is None


def test_a_solver_keeps_the_functions_that_it_calls():
    inner = Model().solver
    outer = weft.Solver(weft.Operator(lambda x: 4 * x, (3, 3)), preconditioner=inner)
    del inner
    gc.collect()
    assert np.allclose(outer.solve(np.ones(3))[0], 0.25)
