# The plugin weighs kernels by itself. LLVM lies in a library of its own, opened at first need.
set(analysis bundles.cpp plan.cpp program.cpp shapes.cpp sources_hash.cpp)
list(TRANSFORM analysis PREPEND compiler/)
add_library(weft_cpu_analysis STATIC ${analysis})
target_include_directories(weft_cpu_analysis PUBLIC . ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(weft_cpu_analysis PUBLIC weft::sdk)
target_sources(weft_cpu_parts PRIVATE compiler/cost.cpp compiler/kernels.cpp)
target_link_libraries(weft_cpu_parts PRIVATE weft_cpu_analysis)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS compiler/*.?pp)
weft_hash_sources(compiler/sources_hash.cpp WEFT_COMPILER_HASH ${compiler_sources})
set_source_files_properties(compiler/sources_hash.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(weft_skip_compiler)
  string(CONCAT reason ${ARGN})
  if(cpu_compiler IN_LIST WEFT_REQUIRED_BACKENDS)
    message(FATAL_ERROR "cpu_compiler is in WEFT_REQUIRED_BACKENDS, but ${reason}")
  endif()
  message(STATUS "Leaving out the CPU's compiler: ${reason}")
endfunction()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  weft_skip_compiler("it needs Linux on x86-64 or Arm")
  return()
endif()
if(NOT CMAKE_CROSSCOMPILING)
  find_program(WEFT_LLVM_CONFIG llvm-config-19 DOC "The llvm-config of LLVM 19; OFF for no compiler")
endif()
if(NOT WEFT_LLVM_CONFIG)
  weft_skip_compiler("llvm-config-19 was not found (install llvm-19-dev, or set WEFT_LLVM_CONFIG)")
  return()
endif()
function(weft_ask_llvm answer)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE text ERROR_QUIET)
  separate_arguments(text UNIX_COMMAND "${text}")
  set(${answer} ${text} PARENT_SCOPE)
endfunction()
weft_ask_llvm(llvm_version --version)
weft_ask_llvm(llvm_headers --includedir)
weft_ask_llvm(llvm_libraries --link-static --libfiles passes nativecodegen runtimedyld)
find_package(ZLIB)
find_library(WEFT_ZSTD_LIBRARY zstd)
if(NOT llvm_version MATCHES "^19[.]" OR NOT llvm_libraries OR NOT ZLIB_FOUND OR NOT WEFT_ZSTD_LIBRARY)
  weft_skip_compiler("it needs the static libraries of LLVM 19, zlib and zstd (install llvm-19-dev, "
                     "zlib1g-dev and libzstd-dev)")
  return()
endif()

# Static and hidden, so that it cannot meet the LLVM of PoCL, of ROCm or of the program.
set(sources accesses.cpp arithmetic.cpp assumptions.cpp builder.cpp compiler.cpp exp_log.cpp
            kernel.cpp maths.cpp memory.cpp runtime.cpp tile.cpp)
list(TRANSFORM sources PREPEND compiler/llvm/)
add_library(weft_compiler MODULE ${sources})
target_include_directories(weft_compiler SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(weft_compiler PRIVATE weft_cpu_analysis ${llvm_libraries} ZLIB::ZLIB
                                            ${WEFT_ZSTD_LIBRARY})
# Its own code takes little of a compilation's time, and much of the build's.
target_compile_options(weft_compiler PRIVATE -O1 -fno-sanitize=all)
target_link_options(weft_compiler PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/llvm/exports.map
  LINKER:--wrap=__cxa_atexit,--gc-sections,--as-needed)
set_target_properties(weft_compiler PROPERTIES OUTPUT_NAME weft-compiler UNITY_BUILD_BATCH_SIZE 0
                                               LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_BUILD_DIR}/..)
add_dependencies(weft_cpu weft_compiler)
install(TARGETS weft_compiler LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft COMPONENT core)
