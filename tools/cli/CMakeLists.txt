# The weft command, which uses only the public API. It also builds alone, against an installed Weft:
#   cmake -S tools/cli -B build-cli -DCMAKE_PREFIX_PATH=PREFIX -DCMAKE_BUILD_TYPE=Release

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(weft_cli LANGUAGES C CXX)
  include(GNUInstallDirs)
  find_package(weft REQUIRED)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive QUIET)

add_executable(weft_cli
  main.cpp backends.cpp bench.cpp conformance.cpp convert.cpp eigen.cpp fit.cpp inspect.cpp
  multiply.cpp solve.cpp use.cpp
  archive.cpp completion.cpp destination.cpp history.cpp input.cpp json.cpp output.cpp
  pattern_picture.cpp png.cpp progress_line.cpp ranks.cpp solve_report.cpp solve_watcher.cpp
  solver_names.cpp system_input.cpp table.cpp)
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft INSTALL_RPATH "${WEFT_PROGRAM_RPATH}")
# The SDK is for SharedLibrary, with which --mpi opens libweft_mpi.
target_link_libraries(weft_cli PRIVATE weft::core weft::conformance weft::sdk CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json ZLIB::ZLIB)

if(LibArchive_FOUND)
  target_link_libraries(weft_cli PRIVATE LibArchive::LibArchive)
  target_compile_definitions(weft_cli PRIVATE WEFT_HAVE_LIBARCHIVE)
else()
  message(STATUS "weft: the CLI will not read .tar.gz files (libarchive was not found)")
endif()

install(TARGETS weft_cli)
