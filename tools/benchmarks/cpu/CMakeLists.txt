# The peers get the best build for this machine. Weft's side gets what a user would type.
add_library(weft_benchmark_peers OBJECT)
target_link_libraries(weft_benchmark_peers PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(weft_benchmark_peers PRIVATE -O3 -ffp-contract=fast
                       $<$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>:-march=native>)
target_compile_definitions(weft_benchmark_peers PRIVATE NDEBUG)
# g++ 12 warns of its own AVX-512 intrinsics, where Eigen uses them.
target_compile_options(weft_benchmark_peers PRIVATE
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized>)

set(found_peers)
# weft_peer(NAME HEADER SUFFIX [LIBRARY...]) adds peers/NAME.cpp where all of these are found.
function(weft_peer name header suffix)
  set(libraries)
  find_path(WEFT_PEER_${name} ${header} HINTS ${WEFT_MKL_PREFIX}/include PATH_SUFFIXES ${suffix})
  foreach(library IN LISTS ARGN)
    find_library(WEFT_PEER_LIBRARY_${library} NAMES ${library} lib${library}.so.2
                 HINTS ${WEFT_MKL_PREFIX}/lib)
    list(APPEND libraries ${WEFT_PEER_LIBRARY_${library}})
  endforeach()
  if("${WEFT_PEER_${name}};${libraries}" MATCHES NOTFOUND)
    message(STATUS "Leaving out the benchmark's peer ${name}: it was not found")
    return()
  endif()
  target_sources(weft_benchmark_peers PRIVATE peers/${name}.cpp)
  target_include_directories(weft_benchmark_peers SYSTEM PRIVATE ${WEFT_PEER_${name}})
  target_link_libraries(weft_benchmark_peers PRIVATE ${libraries})
  set(found_peers ${found_peers}add_${name}, PARENT_SCOPE)
endfunction()

weft_peer(mkl mkl_spblas.h mkl mkl_intel_lp64 mkl_gnu_thread mkl_core)
target_sources(weft_benchmark_peers PRIVATE peers/openmp.cpp)
string(APPEND found_peers add_openmp,)
weft_peer(eigen Eigen/SparseCore eigen3)
weft_peer(tbb oneapi/tbb/parallel_scan.h . tbb)
weft_peer(graphblas GraphBLAS.h suitesparse graphblas)

add_executable(weft_benchmark_first_kernel first_kernel.cpp)
target_link_libraries(weft_benchmark_first_kernel PRIVATE weft::core)

add_executable(weft_benchmark_cpu axpy.cpp columns.cpp dense.cpp direct.cpp dispatch.cpp dot.cpp heat.cpp
                                  main.cpp scan.cpp solve.cpp spgemm.cpp spmv.cpp start.cpp wedge.cpp)
set_target_properties(weft_benchmark_cpu PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(weft_benchmark_cpu PRIVATE ${PROJECT_SOURCE_DIR}/docs/examples)
target_compile_options(weft_benchmark_cpu PRIVATE -O2)
# MKL's libraries use each other without naming each other.
target_link_options(weft_benchmark_cpu PRIVATE LINKER:--no-as-needed)
target_link_libraries(weft_benchmark_cpu PRIVATE weft_benchmark_peers weft_benchmark_common
                                                 ${CMAKE_DL_LIBS})
add_dependencies(weft_benchmark_cpu weft_cpu weft_benchmark_first_kernel)

# PETSc comes with its own MPI, so it has its own program.
if(WEFT_PETSC_PREFIX)
  add_executable(weft_benchmark_petsc peers/petsc_solves.c)
  target_include_directories(weft_benchmark_petsc SYSTEM PRIVATE ${WEFT_PETSC_PREFIX}/include)
  target_link_directories(weft_benchmark_petsc PRIVATE ${WEFT_PETSC_PREFIX}/lib)
  target_link_libraries(weft_benchmark_petsc PRIVATE petsc mpi m)
  add_dependencies(weft_benchmark_cpu weft_benchmark_petsc)
  set(petsc_solves $<TARGET_FILE:weft_benchmark_petsc>)
endif()
target_compile_definitions(weft_benchmark_cpu PRIVATE
  WEFT_FOUND_PEERS=${found_peers} WEFT_FIRST_KERNEL="$<TARGET_FILE:weft_benchmark_first_kernel>"
  WEFT_PETSC_SOLVES="${petsc_solves}" WEFT_PETSC_MPIEXEC="${WEFT_PETSC_PREFIX}/bin/mpiexec")
