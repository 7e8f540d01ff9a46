# Settings shared by every target of the project.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Most of a file's compile time is its headers. So the names in a target's anonymous namespaces must
# differ, as the lint also needs.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

# The build tree has the layout of an install, so core finds its plugins the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(WIN32)
  set(WEFT_PLUGIN_BUILD_DIR ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft/plugins)
  set(WEFT_PLUGIN_INSTALL_DIR ${CMAKE_INSTALL_BINDIR}/weft/plugins)
else()
  set(WEFT_PLUGIN_BUILD_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft/plugins)
  set(WEFT_PLUGIN_INSTALL_DIR ${CMAKE_INSTALL_LIBDIR}/weft/plugins)
endif()

file(RELATIVE_PATH weft_bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(WEFT_PROGRAM_RPATH "$ORIGIN/${weft_bin_to_lib}")

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
                      "$<$<COMPILE_LANGUAGE:CXX>:-Wno-sign-conversion;-Wnon-virtual-dtor>"
                      "$<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast;-Woverloaded-virtual>"
                      # Option structs are filled by designated initialisers that skip fields.
                      "$<$<COMPILE_LANGUAGE:C,CXX>:-Wno-missing-field-initializers>"
                      # g++ takes a source file of a unity build for a header.
                      "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>"
                      # It also notes that version 4.4 changed how std::complex<float> is passed.
                      "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>"
                      "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${WEFT_WERROR}>>:-Werror>")
endif()

find_package(Threads REQUIRED)

# Defines `macro` in one file as a hash of the others. A change to a code generator then misses
# every cached kernel, with nobody having to raise a version.
function(weft_hash_sources file macro)
  set(hash "")
  foreach(source IN LISTS ARGN)
    file(SHA256 ${source} source_hash)
    string(SHA256 hash "${hash}${source_hash}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  endforeach()
  set_source_files_properties(${file} PROPERTIES COMPILE_DEFINITIONS ${macro}="${hash}")
endfunction()
