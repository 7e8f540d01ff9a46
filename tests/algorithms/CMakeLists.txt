weft_test_program(algorithms OPTIMISED SOURCES expression_test.cpp operands_test.cpp
                  LIBRARIES weft::core Threads::Threads)
weft_device_test(algorithms COMMAND test_algorithms)

weft_test_program(sort OPTIMISED SOURCES sort_test.cpp LIBRARIES weft::core)
weft_device_test(algorithms.sort COMMAND test_sort ON cpu)

weft_test_program(unoptimised SOURCES division_test.cpp unlisted_test.cpp LIBRARIES weft::core)
weft_device_test(algorithms.unoptimised COMMAND test_unoptimised)
weft_device_test(checked.algorithms.unoptimised COMMAND test_unoptimised ENVIRONMENT WEFT_CHECK=1 ON cpu)

# The conformance suite sees only the shape that suits each device, so these force the other.
set(checks weft_cli conformance --only)
weft_device_test(algorithms.gpu_shape COMMAND ${checks} algorithm. ON cpu
                 ENVIRONMENT WEFT_ALGORITHMS=gpu)
foreach(shape cpu gpu)
  weft_device_test(algorithms.checked_${shape}_shape COMMAND ${checks} algorithm. --quick ON cpu
                   ENVIRONMENT WEFT_ALGORITHMS=${shape} WEFT_CHECK=1)
endforeach()

# One check for each of the tiled kernels.
foreach(check scan_repeats sort_float)
  weft_oclgrind_test(algorithms.${check} COMMAND ${checks} algorithm.${check}
                     ENVIRONMENT WEFT_ALGORITHMS=gpu)
endforeach()

# It would compile to nothing, since it only rebinds a temporary.
set(source ${CMAKE_CURRENT_BINARY_DIR}/slice_assigned.cpp)
file(GENERATE OUTPUT ${source} CONTENT "#include <weft/parallel/array.hpp>
void shift(weft::Array<int>& x) { x.slice(0, 1) = x.slice(1, 2); }\n")
weft_test(algorithms.slice_assigned COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only
          -I${PROJECT_SOURCE_DIR}/core/include ${source})
set_tests_properties(algorithms.slice_assigned PROPERTIES
                     PASS_REGULAR_EXPRESSION "error: static.assert[^\n]*weft::assign")
