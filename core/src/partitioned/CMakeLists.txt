target_sources(weft_core PRIVATE
  blocks.cpp communicator.cpp ghosts.cpp global_sums.cpp halo.cpp in_process.cpp metis.cpp
  ownership.cpp partition.cpp partitioned_assembly.cpp partitioned_matrix.cpp
  partitioned_vector.cpp row_block.cpp split_matrix.cpp submatrix.cpp)

find_path(WEFT_METIS_INCLUDE_DIR metis.h)
find_library(WEFT_METIS_LIBRARY metis)
if(WEFT_METIS_INCLUDE_DIR AND WEFT_METIS_LIBRARY)
  target_include_directories(weft_core SYSTEM PRIVATE ${WEFT_METIS_INCLUDE_DIR})
  target_link_libraries(weft_core PRIVATE ${WEFT_METIS_LIBRARY})
  target_compile_definitions(weft_core PRIVATE WEFT_HAVE_METIS)
  target_sources(weft_core PRIVATE metis_isolation.cpp)
  set_source_files_properties(metis_isolation.cpp TARGET_DIRECTORY weft_core
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # It has Linux's macros.
elseif("mpi" IN_LIST WEFT_REQUIRED_BACKENDS)
  message(FATAL_ERROR "mpi is required, and with it Partition::metis, but METIS was not found")
else()
  message(STATUS "weft: Partition::metis will not work (METIS was not found)")
endif()
