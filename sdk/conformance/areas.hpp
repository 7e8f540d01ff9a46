#pragma once

// Each area is one file. To add one, declare it here, and list it in conformance.cpp and
// CMakeLists.txt. Expected values come from plain C++, never from Weft's own types.

#include "check.hpp"
#include "samples.hpp"
#include "trial.hpp"

namespace weft::conformance {

Checks memory_checks();
Checks handle_checks();
Checks ordering_checks();
Checks launch_checks();
Checks argument_checks();
Checks type_checks();
Checks operator_checks();
Checks maths_checks();
Checks cast_checks();
Checks control_checks();
Checks atomic_checks();
Checks print_checks();
Checks group_checks();
Checks collective_checks();
Checks reduction_checks();
Checks algorithm_checks();
Checks gemm_checks();
Checks spmv_checks();
Checks solver_checks();

}  // namespace weft::conformance
