# Packages for CMake, pkg-config and CPack. find_package(weft) gives weft::core, weft::sdk and
# weft::conformance, and with COMPONENTS mpi also weft::mpi.

include(CMakePackageConfigHelpers)

set(weft_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
configure_package_config_file(
  ${CMAKE_CURRENT_LIST_DIR}/weft-config.cmake.in ${PROJECT_BINARY_DIR}/weft-config.cmake
  INSTALL_DESTINATION ${weft_package_dir}
  PATH_VARS WEFT_PLUGIN_INSTALL_DIR)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/weft-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)

install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${weft_package_dir})
install(FILES ${PROJECT_BINARY_DIR}/weft-config.cmake
              ${PROJECT_BINARY_DIR}/weft-config-version.cmake
              ${PROJECT_SOURCE_DIR}/sdk/cmake/WeftAddPlugin.cmake
              ${PROJECT_SOURCE_DIR}/sdk/cmake/plugin.map
        DESTINATION ${weft_package_dir})

# Every path counts from the file itself, so that an install can move.
file(RELATIVE_PATH weft_pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" weft_pc_to_prefix "${weft_pc_to_prefix}")
file(RELATIVE_PATH weft_prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH weft_prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/weft.pc.in weft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Each archive has these, since it may be passed on alone.
file(GLOB weft_notices /usr/share/doc/libeigen3-dev/copyright /usr/share/doc/libhwy-dev/copyright
     /usr/share/doc/llvm-19-dev/copyright /usr/share/doc/libcli11-dev/copyright
     /usr/share/doc/nlohmann-json3-dev/copyright /usr/share/doc/libfmt-dev/copyright
     /usr/share/doc/libfast-float-dev/copyright)
get_cmake_property(weft_components COMPONENTS)
foreach(component IN LISTS weft_components)
  install(FILES README.md docs/notices.md TYPE DOC COMPONENT ${component})
  foreach(notice IN LISTS weft_notices)
    string(REGEX REPLACE ".*/(.*)/copyright" "\\1.txt" name ${notice})
    file(REAL_PATH ${notice} notice)
    install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${name} COMPONENT ${component})
  endforeach()
endforeach()

# An archive for each component. All unpack into one folder.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  endif()
  set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
  set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
