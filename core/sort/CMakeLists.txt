# Highway's library takes milliseconds to load, so core reaches it through this module, and only
# once sorting has taken as long.
find_path(WEFT_VQSORT_INCLUDE_DIR hwy/contrib/sort/vqsort.h)
find_library(WEFT_VQSORT_LIBRARY hwy_contrib)
find_library(WEFT_HIGHWAY_LIBRARY hwy)
if(NOT WEFT_VQSORT_INCLUDE_DIR OR NOT WEFT_VQSORT_LIBRARY OR NOT WEFT_HIGHWAY_LIBRARY OR WIN32)
  message(STATUS "weft: sort will not use vectors (Highway's library was not found)")
  return()
endif()

add_library(weft_sort MODULE vqsort.cpp)
set_target_properties(weft_sort PROPERTIES OUTPUT_NAME weft-sort
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft)
target_compile_features(weft_sort PRIVATE cxx_std_20)
target_include_directories(weft_sort PRIVATE ../src)
target_include_directories(weft_sort SYSTEM PRIVATE ${WEFT_VQSORT_INCLUDE_DIR})
target_link_libraries(weft_sort PRIVATE ${WEFT_VQSORT_LIBRARY} ${WEFT_HIGHWAY_LIBRARY})
add_dependencies(weft_core weft_sort)
install(TARGETS weft_sort LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft)
