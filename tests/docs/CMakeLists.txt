# Each code block of the manual, as it stands there, with the names around it that it takes for granted.

weft_test_program(docs SOURCES kernels.cpp sparse.cpp LIBRARIES weft::core weft_conformance)
target_include_directories(test_docs PRIVATE ${PROJECT_SOURCE_DIR}/sdk)
target_include_directories(test_docs SYSTEM PRIVATE ${WEFT_DOCS_BLOCKS})
weft_device_test(docs COMMAND test_docs --test-suite=any_device ON cpu)
weft_device_test(docs.print COMMAND test_docs --test-suite=print ON cpu)
set_tests_properties(docs.print.cpu PROPERTIES PASS_REGULAR_EXPRESSION "x.2. = 1[.]5\n"
                                               FAIL_REGULAR_EXPRESSION "x.3.|FAILURE")
weft_device_test(docs COMMAND test_docs --test-suite=opencl ON opencl)
weft_device_test(docs COMMAND test_docs --test-suite=cuda ON simulated_cuda)
if(TARGET simulated_amdhip64)
  weft_test(docs.simulated_hip COMMAND test_docs --test-suite=hip
            ENVIRONMENT WEFT_BACKEND=hip LD_LIBRARY_PATH=$<TARGET_FILE_DIR:simulated_amdhip64>)
else()
  weft_skipped_test(docs.simulated_hip "it needs the simulated HIP runtime")
endif()

add_executable(docs_readme ${WEFT_DOCS_BLOCKS}/README_1.cpp)
target_link_libraries(docs_readme PRIVATE weft::core)
target_compile_options(docs_readme PRIVATE -Wno-shadow)  # A kernel reuses its arguments' names.
weft_device_test(docs.readme COMMAND docs_readme ON cpu)
set_tests_properties(docs.readme.cpu PROPERTIES PASS_REGULAR_EXPRESSION "^15 on cpu:0\n$")

if(WEFT_MPIRUN)
  add_executable(docs_mpi ${WEFT_DOCS_BLOCKS}/mpi_1.cpp)
  target_link_libraries(docs_mpi PRIVATE weft::mpi)
  target_compile_options(docs_mpi PRIVATE -O0)
endif()
weft_mpi_test(docs.mpi RANKS 2 COMMAND $<TARGET_FILE:docs_mpi>)

set(here ${CMAKE_CURRENT_SOURCE_DIR})

# The tutorial's first block is a whole program, and the reader adds each later one at the end of main.
file(READ ${WEFT_DOCS_BLOCKS}/tutorial_1.cpp tutorial)
string(REGEX REPLACE "}\n$" "" tutorial "${tutorial}")
foreach(block tutorial_2.cpp tutorial_3.cpp tutorial_4.cpp tutorial_5.cpp)
  file(READ ${WEFT_DOCS_BLOCKS}/${block} step)
  string(APPEND tutorial "${step}")
endforeach()
file(CONFIGURE OUTPUT ${WEFT_DOCS_BLOCKS}/tutorial_finished.cpp CONTENT "@tutorial@}\n" @ONLY)
add_executable(docs_tutorial ${WEFT_DOCS_BLOCKS}/tutorial_finished.cpp)
target_link_libraries(docs_tutorial PRIVATE weft::core)
target_compile_options(docs_tutorial PRIVATE -O0 -Wno-shadow)
weft_device_test(docs.tutorial COMMAND ${here}/tutorial_test.sh $<TARGET_FILE:docs_tutorial> ON cpu)

weft_test(docs.reference SLOW COMMAND ${here}/reference_test.sh ${CMAKE_CURRENT_BINARY_DIR}/reference)
weft_test(docs.pages COMMAND ${here}/pages_test.sh ${PROJECT_SOURCE_DIR} ${weft_docs_blocks})

# The commands need every backend's stand-in.
if(WEFT_MPIRUN AND TARGET simulated_cuda AND TARGET simulated_amdhip64 AND TARGET simulated_level_zero)
  weft_test(docs.commands.simulated SLOW COMMAND ${here}/commands_test.sh ${WEFT_DOCS_BLOCKS}
                                       ${CMAKE_CURRENT_BINARY_DIR}/work ${PROJECT_BINARY_DIR})
  set_tests_properties(docs.commands.simulated PROPERTIES RUN_SERIAL ON)
else()
  weft_skipped_test(docs.commands.simulated "it needs MPI, and the CUDA, HIP and Level Zero plugins")
endif()
