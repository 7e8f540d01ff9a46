if(NOT TARGET simulated_cuda)
  get_property(missing GLOBAL PROPERTY weft_missing_simulated_cuda)
  weft_skipped_test(cuda "${missing}")
  return()
endif()

weft_test_program(cuda_plugin
  SOURCES direct.cpp driver.cpp graphs.cpp products.cpp LIBRARIES weft_card_tests simulated_cuda)
add_dependencies(test_cuda_plugin weft_cpu weft_cuda simulated_nvrtc simulated_cusparse)

# cuda_test(NAME SUITE [NAME=value...]) runs one suite on the simulated driver.
function(cuda_test name suite)
  weft_device_test(cuda.${name} COMMAND test_cuda_plugin --test-suite=${suite} ON simulated_cuda
                   ENVIRONMENT ${ARGN})
endfunction()

foreach(suite transfers interoperation cusparse graphs out_of_memory lost_device illegal_address)
  cuda_test(${suite} ${suite})
endforeach()
cuda_test(old_driver old_driver WEFT_SIMULATED_FAULT=old_driver)
cuda_test(no_device no_device WEFT_SIMULATED_FAULT=no_device)
cuda_test(cusparse_off generic WEFT_SPARSE=generic)
# A kernel from the disk would never reach the compiler that is to fail, and no file can go here.
cuda_test(faults faults WEFT_CACHE_DIR=/dev/null/cache)

find_program(WEFT_NVCC nvcc HINTS ${WEFT_CUDA_INCLUDE_DIR}/../bin)
if(WEFT_NVCC)
  weft_device_test(cuda.code_report ON simulated_cuda COMMAND
                   ${CMAKE_CURRENT_SOURCE_DIR}/code_report.sh $<TARGET_FILE:weft_cli> ${WEFT_NVCC})
else()
  weft_skipped_test(cuda.code_report "nvcc was not found")
endif()

weft_device_test(cuda.nvrtc_choice ON simulated_cuda COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/nvrtc_choice.sh
                 $<TARGET_FILE:weft_cli> $<TARGET_SONAME_FILE:simulated_nvrtc>)

weft_device_test(cuda.side_by_side ON simulated_cuda COMMAND
                 ${CMAKE_CURRENT_SOURCE_DIR}/side_by_side.sh $<TARGET_FILE:weft_cli>)

if(WEFT_BUILD_BENCHMARKS)
  weft_device_test(cuda.miniapp_peers ON simulated_cuda COMMAND weft_benchmark_miniapps all cuda small)
endif()

# An empty file hides the system's cuSPARSE, and a CUDA_HOME with nothing in it the toolkit's.
set(hiding ${CMAKE_CURRENT_BINARY_DIR}/no_cusparse)
file(WRITE ${hiding}/libcusparse.so.12 "")
cuda_test(cusparse_missing generic CUDA_HOME=${hiding}
          LD_LIBRARY_PATH=${hiding}:$<TARGET_FILE_DIR:simulated_nvrtc>)

get_target_property(definitions weft_cuda COMPILE_DEFINITIONS)
foreach(library cudss cusolver)
  string(TOUPPER WEFT_WITH_${library} definition)
  if(definition IN_LIST definitions)
    add_dependencies(test_cuda_plugin simulated_solvers)
    cuda_test(${library} ${library})
  else()
    weft_skipped_test(cuda.${library} "the CUDA plugin is built without ${library}")
  endif()
endforeach()
foreach(file libcudss.so.1 libcusolver.so.11 libcusolver.so.12)
  file(WRITE ${hiding}/${file} "")
endforeach()
cuda_test(solvers_missing no_solvers CUDA_HOME=${hiding}
          LD_LIBRARY_PATH=${hiding}:$<TARGET_FILE_DIR:simulated_nvrtc>)

weft_test_program(cuda_absent SOURCES absent_driver.cpp LIBRARIES weft_core ${CMAKE_DL_LIBS})
add_dependencies(test_cuda_absent weft_cuda)
weft_test(cuda.no_driver COMMAND test_cuda_absent --test-suite=no_driver)

find_file(WEFT_CUDA_STUB libcuda.so HINTS ${WEFT_CUDA_INCLUDE_DIR}/..
          PATH_SUFFIXES lib64/stubs lib/stubs NO_CMAKE_SYSTEM_PATH DOC "The toolkit's stub driver")
if(WEFT_CUDA_STUB)
  set(stubs ${CMAKE_CURRENT_BINARY_DIR}/stubs)
  file(MAKE_DIRECTORY ${stubs})
  file(CREATE_LINK ${WEFT_CUDA_STUB} ${stubs}/libcuda.so.1 SYMBOLIC)
  weft_test(cuda.stub_driver COMMAND test_cuda_absent --test-suite=stub_driver
            ENVIRONMENT LD_LIBRARY_PATH=${stubs})
else()
  weft_skipped_test(cuda.stub_driver "the toolkit has no stub driver")
endif()
