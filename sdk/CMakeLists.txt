add_library(weft_sdk STATIC src/compile_failure.cpp src/export.cpp src/vendor_library.cpp)
add_library(weft::sdk ALIAS weft_sdk)
set_target_properties(weft_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(weft_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(weft_sdk PRIVATE src)
target_link_libraries(weft_sdk PUBLIC weft_base)

# A change to an emitter must miss every cached kernel, with nobody having to raise a version.
function(weft_add_emitter name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/${name}/ OUTPUT_VARIABLE sources)
  target_sources(weft_sdk PRIVATE ${sources} src/${name}/identity.cpp)
  set(header ${CMAKE_CURRENT_SOURCE_DIR}/include/weft/sdk/${name}.hpp)
  set(hash "")
  set(shared include/weft/sdk/compile.hpp src/storage.hpp)
  list(TRANSFORM shared PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  foreach(source IN LISTS sources header shared)
    file(SHA256 ${source} source_hash)
    string(SHA256 hash "${hash}${source_hash}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  endforeach()
  string(TOUPPER WEFT_${name}_HASH macro)
  set_source_files_properties(src/${name}/identity.cpp PROPERTIES
                              COMPILE_DEFINITIONS ${macro}="${hash}")
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft/sdk)
endfunction()

weft_add_emitter(c_emitter atomics.cpp atomics.hpp body.cpp body.hpp emitter.cpp print_line.cpp
                 print_line.hpp spelling.cpp spelling.hpp)

find_path(WEFT_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp
          DOC "The folder that holds spirv/unified1/spirv.hpp")
if(WEFT_SPIRV_INCLUDE_DIR)
  weft_add_emitter(spirv_emitter emitter.cpp module.cpp module.hpp operations.cpp operations.hpp
                   printer.cpp printer.hpp)
  target_include_directories(weft_sdk SYSTEM PRIVATE ${WEFT_SPIRV_INCLUDE_DIR})
else()
  message(STATUS "Leaving out the SPIR-V emitter: spirv.hpp was not found (install spirv-headers)")
endif()

install(TARGETS weft_sdk EXPORT weft-targets)
install(DIRECTORY include/ TYPE INCLUDE PATTERN *_emitter.hpp EXCLUDE)
install(DIRECTORY template DESTINATION ${CMAKE_INSTALL_DATADIR}/weft)

add_subdirectory(conformance)
