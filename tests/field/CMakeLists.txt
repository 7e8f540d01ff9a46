# A small system of each of the field's kinds, through the CLI. Its error is measured against
# SuperLU's refined solution. `tools/test --full` installs the Python packages.
find_package(Python3 COMPONENTS Interpreter QUIET)
set(packages ${PROJECT_SOURCE_DIR}/.cache/field/python)
if(NOT Python3_FOUND OR NOT EXISTS ${packages}/skfem OR NOT TARGET weft_cli)
  weft_skipped_test(field "SciPy and scikit-fem were not found: tools/test --full installs them")
  return()
endif()

set(run ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tools/benchmarks/field/run.py small
        --peers none --folder ${CMAKE_CURRENT_BINARY_DIR}/systems)
weft_device_test(field COMMAND ${run} --weft "'$<TARGET_FILE:weft_cli>' solve"
                 ENVIRONMENT PYTHONPATH=${packages} ON cpu opencl simulated_cuda SLOW)
set(tests field.cpu field.opencl field.simulated_cuda field.mpi)
if(WEFT_MPIRUN)
  list(JOIN WEFT_MPIRUN " " mpirun)
  weft_test(field.mpi SLOW COMMAND ${run} --weft "${mpirun} -n 3 '$<TARGET_FILE:weft_cli>' solve --mpi"
            ENVIRONMENT PYTHONPATH=${packages} WEFT_BACKEND=cpu)
else()
  weft_skipped_test(field.mpi "MPI was not found")
endif()
# They share the files.
set_tests_properties(${tests} PROPERTIES RUN_SERIAL ON)
