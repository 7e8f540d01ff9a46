cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.2.0 DESCRIPTION "One binary for every processor" LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL) # Otherwise the option is the parent project's.
  option(BUILD_TESTING "Build the tests and examples" ON)
endif()
option(WEFT_BUILD_BENCHMARKS "Build the benchmarks under tools/" OFF)
option(WEFT_PYTHON "Build the Python package, which needs nanobind" OFF)
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
set(WEFT_REQUIRED_BACKENDS "" CACHE STRING
    "Backends, mpi and cpu_compiler, whose absence is an error, at configure time and in the tests")
option(WEFT_ONLY_REQUIRED_BACKENDS "Leave out the other backends, even where they could be built" OFF)
foreach(name IN LISTS WEFT_REQUIRED_BACKENDS)
  if(NOT name MATCHES "^(cpu|opencl|cuda|hip|level_zero|mpi|cpu_compiler)$")
    message(FATAL_ERROR "WEFT_REQUIRED_BACKENDS holds '${name}', which is none of cpu, opencl, cuda, "
                        "hip, level_zero, mpi and cpu_compiler")
  endif()
endforeach()

include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)
include(tools/cmake/BuildSettings.cmake)
include(sdk/cmake/WeftAddPlugin.cmake)

add_subdirectory(core)
if(NOT WEFT_ONLY_REQUIRED_BACKENDS OR "mpi" IN_LIST WEFT_REQUIRED_BACKENDS)
  add_subdirectory(core/mpi)
endif()
add_subdirectory(core/c)
if(WEFT_PYTHON)
  add_subdirectory(core/python)
endif()
add_subdirectory(sdk)
add_subdirectory(plugins)
add_subdirectory(tools)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
endif()

include(tools/cmake/Package.cmake)
