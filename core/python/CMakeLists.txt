# The extension module of the package pyweft. A build tree has the package in python/.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_weft NB_STATIC NB_SUPPRESS_WARNINGS
                    arrays.cpp files.cpp matrices.cpp module.cpp operators.cpp solvers.cpp)
target_link_libraries(_weft PRIVATE weft::core)
set(package ${PROJECT_BINARY_DIR}/python/pyweft)
set_target_properties(_weft PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
# Its source is not ours to warn about or to lint.
set_target_properties(nanobind-static PROPERTIES COMPILE_OPTIONS -w UNITY_BUILD OFF
                                                 EXPORT_COMPILE_COMMANDS OFF)

if(SKBUILD)
  install(TARGETS _weft DESTINATION .)
  file(GLOB notice ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME nanobind.txt)
  # A wheel holds no links, so each name of the library would be a copy.
  set_property(TARGET weft_core PROPERTY VERSION)
  set_property(TARGET weft_core PROPERTY SOVERSION)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pyweft pyweft/*.py*)
  file(MAKE_DIRECTORY ${package})
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pyweft/${module} ${package}/${module} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
endif()
