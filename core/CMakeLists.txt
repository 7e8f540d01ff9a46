# ir/ and backend/: the part of core that plugins also link, through the SDK.
add_library(weft_base STATIC)
set_target_properties(weft_base PROPERTIES EXPORT_NAME base)
target_compile_features(weft_base PUBLIC cxx_std_20)
target_include_directories(weft_base PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(weft_base PRIVATE src)
target_link_libraries(weft_base PUBLIC ${CMAKE_DL_LIBS})

find_package(fmt REQUIRED)

add_library(weft_core SHARED)
add_library(weft::core ALIAS weft_core)
set_target_properties(weft_core PROPERTIES EXPORT_NAME core VERSION ${PROJECT_VERSION} SOVERSION 1)
target_compile_features(weft_core PUBLIC cxx_std_20)
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE) # Its files share many kernels, which a batch compiles once.
  set_target_properties(weft_core PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
endif()
target_include_directories(weft_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
# By default g++ leaves a loop scalar once it needs more than ten checks that arrays do not overlap.
target_compile_options(weft_core INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=vect-max-version-for-alias-checks=1000>)
target_link_libraries(weft_core PRIVATE weft_base fmt::fmt Threads::Threads)
# Plugins, their threads and the exit handler outlive a dlclose of whatever loaded the library.
target_link_options(weft_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)

foreach(layer ir backend runtime kernel parallel dense sparse partitioned solvers io)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(probe)
add_subdirectory(sort)

install(TARGETS weft_core weft_base EXPORT weft-targets)
install(DIRECTORY include/ TYPE INCLUDE)
