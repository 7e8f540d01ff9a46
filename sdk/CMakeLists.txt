add_library(weft_sdk STATIC src/compile_failure.cpp src/export.cpp src/vendor_library.cpp)
add_library(weft::sdk ALIAS weft_sdk)
set_target_properties(weft_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(weft_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(weft_sdk PRIVATE src)
target_link_libraries(weft_sdk PUBLIC weft_base)

function(weft_add_emitter name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/${name}/ OUTPUT_VARIABLE sources)
  target_sources(weft_sdk PRIVATE ${sources} src/${name}/identity.cpp)
  set(header ${CMAKE_CURRENT_SOURCE_DIR}/include/weft/sdk/${name}.hpp)
  set(shared include/weft/sdk/compile.hpp src/storage.hpp)
  list(TRANSFORM shared PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  string(TOUPPER WEFT_${name}_HASH macro)
  weft_hash_sources(src/${name}/identity.cpp ${macro} ${sources} ${header} ${shared})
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
