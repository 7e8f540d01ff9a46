add_library(weft_conformance STATIC
  # The frame
  batch.cpp conformance.cpp number.cpp samples.cpp stir.cpp trial.cpp
  # The areas
  memory.cpp handles.cpp ordering.cpp launches.cpp arguments.cpp types.cpp operators.cpp maths.cpp
  casts.cpp control.cpp atomics.cpp print.cpp groups.cpp collectives.cpp reductions.cpp
  algorithms.cpp gemm.cpp spmv.cpp solvers.cpp)
add_library(weft::conformance ALIAS weft_conformance)
set_target_properties(weft_conformance PROPERTIES EXPORT_NAME conformance)
# Not Threads::Threads, which every user of the package would then have to find.
target_link_libraries(weft_conformance PUBLIC weft::core PRIVATE ${CMAKE_THREAD_LIBS_INIT})
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_link_libraries(weft_conformance PRIVATE quadmath)
endif()
# It judges a device by the plugin's whole description of it, which the public API does not show.
target_include_directories(weft_conformance
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
# Its many kernels need not be fast.
target_compile_options(weft_conformance PRIVATE
  $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<NOT:$<CONFIG:Debug>>>:-O1>)

install(TARGETS weft_conformance EXPORT weft-targets)
install(DIRECTORY include/ TYPE INCLUDE)
