target_sources(weft_core PRIVATE
  algorithm.cpp checked_reduction.cpp compact.cpp fusion.cpp reduce.cpp scan.cpp sequence.cpp
  sort.cpp spans.cpp vector_sort.cpp view.cpp)

find_path(WEFT_VQSORT_INCLUDE_DIR hwy/contrib/sort/vqsort.h)
find_library(WEFT_VQSORT_LIBRARY hwy_contrib)
find_library(WEFT_HIGHWAY_LIBRARY hwy)
if(WEFT_VQSORT_INCLUDE_DIR AND WEFT_VQSORT_LIBRARY AND WEFT_HIGHWAY_LIBRARY)
  target_include_directories(weft_core SYSTEM PRIVATE ${WEFT_VQSORT_INCLUDE_DIR})
  target_link_libraries(weft_core PRIVATE ${WEFT_VQSORT_LIBRARY} ${WEFT_HIGHWAY_LIBRARY})
  set_source_files_properties(vector_sort.cpp TARGET_DIRECTORY weft_core PROPERTIES
                              COMPILE_DEFINITIONS WEFT_HAVE_VQSORT COMPILE_OPTIONS -ftree-vectorize)
endif()
set_source_files_properties(vector_sort.cpp TARGET_DIRECTORY weft_core PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON)
