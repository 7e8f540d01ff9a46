# These share one install, which is moved to a path with a space.

list(JOIN WEFT_MPIRUN " " mpirun)

function(weft_install_test step)
  weft_test(install.${step} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${step}
    ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} WORK=${CMAKE_CURRENT_BINARY_DIR}/work
                CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND}
                "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
                CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}"
                BIN_DIR=${CMAKE_INSTALL_BINDIR} DATA_DIR=${CMAKE_INSTALL_DATADIR}
                INCLUDE_DIR=${CMAKE_INSTALL_INCLUDEDIR} LIB_DIR=${CMAKE_INSTALL_LIBDIR}
                PLUGIN_DIR=${WEFT_PLUGIN_INSTALL_DIR} "MPIRUN=${mpirun}")
  set_tests_properties(install.${step} PROPERTIES RESOURCE_LOCK install ${ARGN})
endfunction()

weft_install_test(set_up FIXTURES_SETUP install)
foreach(step core_alone find_package pkg_config archives template plain_c cli_rebuilt)
  weft_install_test(${step} FIXTURES_REQUIRED install)
endforeach()

weft_install_test(fetch_content FIXTURES_REQUIRED install LABELS slow TIMEOUT 3600)

if(WEFT_MPIRUN)
  weft_install_test(mpi_rebuilt FIXTURES_REQUIRED install)
else()
  weft_skipped_test(install.mpi_rebuilt "MPI was not found")
endif()

get_property(no_opencl GLOBAL PROPERTY weft_missing_opencl)
if(no_opencl)
  weft_skipped_test(install.opencl_dropped_in "${no_opencl}")
else()
  weft_install_test(opencl_dropped_in FIXTURES_REQUIRED install)
endif()

set(last_release 154886d) # 0.1.0
if(no_opencl)
  weft_skipped_test(install.last_release "${no_opencl}")
else()
  weft_test(install.last_release SLOW
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/last_release_test.sh ${last_release}
            ${CMAKE_CURRENT_BINARY_DIR}/last_release
    ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
                CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}"
                "MPIRUN=${mpirun}" MPICXX=${MPI_CXX_COMPILER} POCL_WORK_GROUP_SPECIALIZATION=0)
endif()
