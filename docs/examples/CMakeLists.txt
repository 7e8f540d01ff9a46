# Each example checks its own results, and runs on every backend.

function(weft_example name source)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE weft::core Threads::Threads)
  set_target_properties(example_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples
                                                   OUTPUT_NAME ${name})
endfunction()

foreach(name cylinder drum finite_elements heat molecules shielding transpose two_backends vector_add wedge)
  weft_example(${name} ${name}.cpp)
endforeach()

foreach(name heat transpose vector_add wedge)
  weft_device_test(example.${name} COMMAND example_${name})
  weft_device_test(example.${name}.checked COMMAND example_${name} ENVIRONMENT WEFT_CHECK=1 ON cpu)
endforeach()
foreach(run "cylinder;4" "molecules;10" "shielding;5000")
  list(POP_FRONT run name)
  weft_device_test(example.${name} COMMAND example_${name} ${name}.ppm ON cpu)
  weft_device_test(example.${name}.short COMMAND example_${name} /dev/null ${run})
  weft_device_test(example.${name}.checked COMMAND example_${name} /dev/null ${run}
                   ENVIRONMENT WEFT_CHECK=1 ON cpu)
endforeach()
weft_device_test(example.drum COMMAND example_drum ON cpu)
# A device must first compile the many kernels of assembly and of the solver.
get_property(other_backends GLOBAL PROPERTY weft_test_backends)
list(REMOVE_ITEM other_backends cpu)
weft_device_test(example.finite_elements COMMAND example_finite_elements ON cpu)
weft_device_test(example.finite_elements COMMAND example_finite_elements ON ${other_backends} SLOW)
# With one of these as the default, the second backend is sure to be there.
weft_device_test(example.two_backends COMMAND example_two_backends ON opencl simulated_cuda)

if(WEFT_MPIRUN)
  weft_example(distributed_elements distributed_elements.cpp)
  target_link_libraries(example_distributed_elements PRIVATE weft::mpi)
endif()
foreach(ranks 1 4)
  weft_mpi_test(example.distributed_elements.mpi_${ranks} RANKS ${ranks}
                COMMAND $<TARGET_FILE:example_distributed_elements>)
endforeach()
