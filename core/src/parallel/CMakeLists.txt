target_sources(weft_core PRIVATE
  algorithm.cpp checked_reduction.cpp compact.cpp fusion.cpp reduce.cpp scan.cpp sequence.cpp
  sort.cpp spans.cpp vector_sort.cpp view.cpp)

# At -O2, g++ would leave its passes over the keys scalar.
set_source_files_properties(vector_sort.cpp TARGET_DIRECTORY weft_core PROPERTIES
                            COMPILE_OPTIONS -ftree-vectorize SKIP_UNITY_BUILD_INCLUSION ON)
