target_sources(weft_cpu_parts PRIVATE
  direct/analysis.cpp direct/balance.cpp direct/dependent_rows.cpp direct/dissection.cpp
  direct/eigen.cpp direct/factors.cpp direct/fill.cpp direct/graph.cpp direct/lapack.cpp direct/mumps.cpp)

# MUMPS and METIS need only their headers here, and are opened at first use, behind the shim.
find_path(WEFT_MUMPS_INCLUDE_DIR dmumps_c.h PATH_SUFFIXES MUMPS DOC "The folder that holds dmumps_c.h")
if(WEFT_MUMPS_INCLUDE_DIR)
  file(STRINGS ${WEFT_MUMPS_INCLUDE_DIR}/dmumps_c.h definition REGEX "^#define MUMPS_VERSION ")
  string(REGEX MATCH "[0-9]+[.][0-9]+" mumps_version "${definition}")
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(STATUS "Leaving MUMPS out of the cpu plugin: it needs Linux")
  return()
elseif(NOT mumps_version VERSION_GREATER_EQUAL 5.4 OR mumps_version VERSION_GREATER_EQUAL 6)
  message(STATUS "Leaving MUMPS out of the cpu plugin: dmumps_c.h of version 5.4 or a later 5 was not found")
  return()
endif()

set(WEFT_MUMPS_SUFFIX "" CACHE STRING
    "What follows libdmumps in the name of the sequential MUMPS; by default as Debian has it")
set(suffix _seq-${mumps_version}.so)
if(WEFT_MUMPS_SUFFIX)
  set(suffix ${WEFT_MUMPS_SUFFIX})
endif()
target_sources(weft_cpu_parts PRIVATE direct/mumps_instance.cpp)
target_include_directories(weft_cpu_parts SYSTEM PRIVATE ${WEFT_MUMPS_INCLUDE_DIR})
target_compile_definitions(weft_cpu_parts PRIVATE WEFT_MUMPS_SUFFIX="${suffix}")
if(WEFT_METIS_INCLUDE_DIR)
  target_include_directories(weft_cpu_parts SYSTEM PRIVATE ${WEFT_METIS_INCLUDE_DIR})
  target_compile_definitions(weft_cpu_parts PRIVATE WEFT_WITH_METIS)
endif()

# A sanitizer's runtime cannot be loaded a second time.
add_library(weft_shim MODULE isolation/shim.c)
target_compile_options(weft_shim PRIVATE -fno-sanitize=all -fno-builtin)
target_link_options(weft_shim PRIVATE -fno-sanitize=all)
set_target_properties(weft_shim PROPERTIES OUTPUT_NAME weft-shim C_VISIBILITY_PRESET default
                                           LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_BUILD_DIR}/..)
add_dependencies(weft_cpu weft_shim)
install(TARGETS weft_shim LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft COMPONENT core)
