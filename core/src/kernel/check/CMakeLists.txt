# The interpreter needs only the IR, so the tests can also build a plugin from it.
add_library(weft_interpreter OBJECT
  arithmetic.cpp arrays.cpp interpreter.cpp maths.cpp memory.cpp program.cpp)
target_include_directories(weft_interpreter PUBLIC ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(weft_interpreter PUBLIC weft_base PRIVATE fmt::fmt)
# Its objects are part of the library, so on Windows they must not import from it.
target_compile_definitions(weft_interpreter PRIVATE $<$<PLATFORM_ID:Windows>:weft_core_EXPORTS>)

target_sources(weft_core PRIVATE check.cpp snapshot.cpp $<TARGET_OBJECTS:weft_interpreter>)
