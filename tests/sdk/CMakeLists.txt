weft_test_program(sdk SOURCES emitter_test.cpp mutation_test.cpp vendor_library_test.cpp
                  LIBRARIES weft::sdk weft_ir_samples)
foreach(suite emitter locale mutation vendor_library)
  weft_test(sdk.${suite} COMMAND test_sdk --test-suite=${suite})
endforeach()

if(WEFT_SPIRV_INCLUDE_DIR)
  target_sources(test_sdk PRIVATE spirv_test.cpp)
  weft_test(sdk.spirv COMMAND test_sdk --test-suite=spirv)
  weft_test(sdk.ocloc COMMAND test_sdk --test-suite=ocloc)
else()
  weft_skipped_test(sdk.spirv "the SPIR-V emitter is not built")
  weft_skipped_test(sdk.ocloc "the SPIR-V emitter is not built")
endif()

if(TARGET weft_cuda)
  find_library(WEFT_NVRTC_LIBRARY nvrtc HINTS ${WEFT_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
endif()
if(TARGET weft_cuda AND WEFT_NVRTC_LIBRARY)
  weft_test_program(sdk_nvrtc SOURCES nvrtc_test.cpp
                    LIBRARIES weft::sdk weft_ir_samples ${WEFT_NVRTC_LIBRARY})
  target_include_directories(test_sdk_nvrtc SYSTEM PRIVATE ${WEFT_CUDA_INCLUDE_DIR})
  weft_test(sdk.nvrtc COMMAND test_sdk_nvrtc)
else()
  weft_skipped_test(sdk.nvrtc "NVRTC was not found")
endif()

# The install tests build the template as its users do. Here it meets the project's warnings.
weft_add_plugin(example SOURCES ${PROJECT_SOURCE_DIR}/sdk/template/plugin.cpp
                OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

get_property(bundled DIRECTORY ${PROJECT_SOURCE_DIR}/plugins PROPERTY SUBDIRECTORIES)
list(TRANSFORM bundled REPLACE ".*/" "")
foreach(name IN LISTS bundled ITEMS example minimal)
  if(TARGET weft_${name})
    weft_test(sdk.plugin_file.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_plugin_file.sh
                                              $<TARGET_FILE:weft_${name}>)
  endif()
endforeach()
