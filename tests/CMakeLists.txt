find_package(doctest REQUIRED)

set(WEFT_TEST_DATA "$ENV{WEFT_TEST_DATA}" CACHE PATH
    "A folder that holds matrices/ and forms/; the tests that need it are skipped without it")

include(support/Testing.cmake)
include(support/Mpi.cmake)
include(docs/Blocks.cmake)

# These come first because they register the backends on which the device tests run.
add_subdirectory(simulated)
add_subdirectory(plugins/cpu)
add_subdirectory(plugins/opencl)
add_subdirectory(plugins/common)
add_subdirectory(plugins/cuda)
add_subdirectory(plugins/hip)
add_subdirectory(plugins/level_zero)
add_subdirectory(plugins/together)

foreach(folder ir backend runtime kernel parallel algorithms dense sparse solvers partitioned direct
               io check random compiler sdk cli c python field
               conformance faults fuzz install platforms hardware tools docs)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
