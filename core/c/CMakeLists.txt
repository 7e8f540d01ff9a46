# libweft_c, and the source of the Fortran module over it.

add_library(weft_c SHARED c.cpp)
add_library(weft::c ALIAS weft_c)
set_target_properties(weft_c PROPERTIES EXPORT_NAME c SOVERSION 1 INSTALL_RPATH $ORIGIN)
target_include_directories(weft_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(weft_c PRIVATE weft::core)

install(TARGETS weft_c EXPORT weft-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES weft.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft)
