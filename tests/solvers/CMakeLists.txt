weft_test_program(solvers SOURCES attempts.cpp automatic.cpp columns.cpp convergence.cpp interface.cpp
                                  methods.cpp multigrid.cpp nesting.cpp newton.cpp preconditioners.cpp
                                  random_scalings.cpp saddle_points.cpp singular.cpp
                  LIBRARIES weft::core)

set(small test_solvers --test-suite-exclude=large,huge)
set(every_kernel "--test-case=after set-up*")
weft_device_test(solvers COMMAND test_solvers ON cpu)
weft_test_program(shares SOURCES hubs.cpp LIBRARIES weft::core)
weft_device_test(solvers.shares COMMAND test_shares ON cpu
                 ENVIRONMENT WEFT_ALGORITHMS=gpu WEFT_CHECK=1 WEFT_SPARSE=generic WEFT_LOG=debug)
weft_test_program(spectra SOURCES eigenpairs.cpp least_squares.cpp LIBRARIES weft::core)
weft_device_test(spectra COMMAND test_spectra ON cpu)
weft_device_test(spectra COMMAND test_spectra "--test-case=a string*<double>,a wide*" ON opencl simulated_cuda)
weft_device_test(spectra.checked COMMAND test_spectra "--test-case=a string*<double>,a wide*" ON cpu
                 ENVIRONMENT WEFT_ALGORITHMS=gpu WEFT_CHECK=1 WEFT_SPARSE=generic)
weft_device_test(spectra.all COMMAND test_spectra ON opencl SLOW)
# On its own for the thread sanitizer.
weft_device_test(solvers.threads COMMAND test_solvers "--test-case=threads*" ON cpu)
weft_device_test(solvers.gpu_shape COMMAND test_solvers --test-suite-exclude=huge ON cpu
                 ENVIRONMENT WEFT_ALGORITHMS=gpu)
foreach(shape cpu gpu)
  weft_device_test(solvers.checked_${shape}_shape COMMAND ${small} ${every_kernel},*null*,*step*,*saddle*,*convection*,*columns*<double>
                   ON cpu ENVIRONMENT WEFT_ALGORITHMS=${shape} WEFT_CHECK=1 WEFT_SPARSE=generic)
endforeach()
weft_device_test(solvers.no_fp64 COMMAND ${small} "--test-case=every method*<float>" ON cpu
                 ENVIRONMENT WEFT_CHECK=no-fp64)
weft_oclgrind_test(solvers COMMAND ${small} ${every_kernel})
weft_oclgrind_test(solvers.gpu_levels COMMAND ${small} "--test-case=incomplete factors*<double>"
                   ENVIRONMENT WEFT_ALGORITHMS=gpu)

# Each type has kernels of its own to compile.
weft_device_test(solvers ON opencl
                 COMMAND test_solvers ${every_kernel},*poisson3d:32,*solved*,*scale*,*host*)
weft_device_test(solvers COMMAND ${small} --test-case-exclude=*float*,*<complex>,auto*
                 ON simulated_cuda)
weft_device_test(solvers.every_type COMMAND test_solvers ON opencl SLOW)
weft_device_test(solvers.every_type COMMAND test_solvers --test-suite-exclude=huge
                 ON simulated_cuda SLOW)
