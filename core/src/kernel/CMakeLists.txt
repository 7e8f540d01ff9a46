target_sources(weft_core PRIVATE
  checked_trace.cpp compiled.cpp counted_loops.cpp dispatch.cpp division_guard.cpp exits.cpp
  external.cpp grid.cpp print.cpp rehearsal.cpp retracer.cpp simplify.cpp stack_limit.cpp
  trace.cpp tracer.cpp variant.cpp)
if(MINGW)
  target_sources(weft_core PRIVATE host_math.cpp)
endif()
add_subdirectory(check)
