# Tests that need a real card, and are skipped without one; and the script that runs them.

weft_test(hardware.report_script COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu_report_test.sh
                                         ${PROJECT_SOURCE_DIR}/tools/gpu-report)

if(TARGET weft_cuda)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT TARGET CUDA::cudart OR CMAKE_CROSSCOMPILING)
  weft_skipped_test(hardware.cuda "the CUDA runtime was not found")
  return()
endif()

weft_test_program(cuda_hardware OPTIMISED SOURCES cuda_test.cpp LIBRARIES weft::core weft::sdk CUDA::cudart)
weft_test(hardware.cuda COMMAND test_cuda_hardware)

# They go beside the benchmark, where weft-gpu-report looks for them.
foreach(program test_cuda_hardware test_sparse test_solvers test_direct)
  set_target_properties(${program} PROPERTIES OUTPUT_NAME weft_${program}
                                              INSTALL_RPATH ${WEFT_PROGRAM_RPATH})
  if(WEFT_BUILD_BENCHMARKS)
    install(TARGETS ${program} COMPONENT cuda)
  endif()
endforeach()
