weft_test_program(c SOURCES status.cpp LIBRARIES weft::c)
weft_device_test(c COMMAND test_c ON cpu)

set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
add_executable(example_rod ${examples}/rod.c)
target_link_libraries(example_rod PRIVATE weft::c)
weft_device_test(example.rod.c COMMAND example_rod ON cpu opencl)

find_program(WEFT_GFORTRAN gfortran)
if(WEFT_GFORTRAN AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  set(sources ${PROJECT_SOURCE_DIR}/core/c/weft.f90 ${examples}/rod.f90)
  add_custom_command(OUTPUT rod_fortran DEPENDS ${sources} weft_c
    COMMAND ${WEFT_GFORTRAN} -std=f2018 -Wall -Wextra -Werror -fcheck=all ${sources} -o rod_fortran
            $<TARGET_FILE:weft_c> -Wl,-rpath,$<TARGET_FILE_DIR:weft_c>)
  add_custom_target(example_rod_fortran ALL DEPENDS rod_fortran)
  weft_device_test(example.rod.fortran COMMAND ${CMAKE_CURRENT_BINARY_DIR}/rod_fortran ON cpu)
else()
  weft_skipped_test(example.rod.fortran.cpu "it needs gfortran, and a plain build")
endif()

find_program(WEFT_JULIA julia)
if(WEFT_JULIA)
  weft_device_test(example.julia COMMAND ${WEFT_JULIA} ${WEFT_DOCS_BLOCKS}/c-and-fortran_1.julia ON cpu
                   ENVIRONMENT LD_LIBRARY_PATH=$<TARGET_FILE_DIR:weft_c>)
else()
  weft_skipped_test(example.julia.cpu "Julia is not installed (c-and-fortran_1.julia)")
endif()
