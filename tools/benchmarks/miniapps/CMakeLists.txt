# The loops by hand get the best build for this machine. Weft's side gets what a user would type.
add_library(weft_miniapps_by_hand OBJECT by_hand/dense.cpp by_hand/fluids.cpp by_hand/particles.cpp
                                         by_hand/stepper.cpp by_hand/walks.cpp)
target_include_directories(weft_miniapps_by_hand PUBLIC .)
target_compile_options(weft_miniapps_by_hand PRIVATE -O3 -ffp-contract=fast -fopenmp-simd
                       -fno-math-errno -fno-trapping-math
                       $<$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>:-march=native>)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS by_hand/kernels.cu)
file(READ by_hand/kernels.cu kernels)
file(CONFIGURE OUTPUT kernels.inc CONTENT [[R"cuda(@kernels@)cuda"]] @ONLY)

add_executable(weft_benchmark_miniapps dense.cpp fluids.cpp main.cpp particles.cpp stepper.cpp
                                       walks.cpp)
target_compile_options(weft_benchmark_miniapps PRIVATE -O2)
target_link_libraries(weft_benchmark_miniapps PRIVATE weft_miniapps_by_hand weft_benchmark_common)
add_dependencies(weft_benchmark_miniapps weft_cpu)
target_include_directories(weft_benchmark_miniapps PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
if(TARGET weft_cuda)
  set_target_properties(weft_benchmark_miniapps PROPERTIES INSTALL_RPATH ${WEFT_PROGRAM_RPATH})
  install(TARGETS weft_benchmark_miniapps COMPONENT cuda)
endif()
