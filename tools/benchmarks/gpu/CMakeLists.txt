if(TARGET weft_cuda)
  find_package(CUDAToolkit 12.4 QUIET)
endif()
if(NOT TARGET CUDA::cusparse OR NOT TARGET CUDA::cublas OR NOT CUDAToolkit_NVCC_EXECUTABLE
   OR CMAKE_CROSSCOMPILING)
  message(STATUS "Leaving out the GPU benchmark: it needs nvcc, cuBLAS and cuSPARSE of CUDA 12.4 or later")
  return()
endif()

# One file is not worth the seconds that enabling the CUDA language adds to every configuration.
# Cards other than sm_90 run its PTX.
set(peers ${CMAKE_CURRENT_BINARY_DIR}/peers${CMAKE_CXX_OUTPUT_EXTENSION})
add_custom_command(OUTPUT ${peers} DEPENDS peers.cu peers.hpp VERBATIM
                   COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -Xcompiler=-fPIC
                           -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_75,code=compute_75
                           -c ${CMAKE_CURRENT_SOURCE_DIR}/peers.cu -o ${peers})

add_executable(weft_benchmark_gpu algorithms.cpp bench.cpp dense.cpp main.cpp solve.cpp sparse.cpp
                                  spgemm.cpp ${peers})
target_link_libraries(weft_benchmark_gpu PRIVATE weft_benchmark_common weft::sdk CUDA::cudart
                                                 CUDA::cublas CUDA::cusparse)
set_target_properties(weft_benchmark_gpu PROPERTIES INSTALL_RPATH ${WEFT_PROGRAM_RPATH})
install(TARGETS weft_benchmark_gpu COMPONENT cuda)
