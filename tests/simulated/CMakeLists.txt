# Simulated drivers: see docs/contributing/simulated-driver.md. Nothing here is installed.

# The stand-ins export vendors' names, and share the engine's state with each other and with tests.
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_VISIBILITY_INLINES_HIDDEN OFF)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(engine)
endif()
add_subdirectory(cuda)
add_subdirectory(hip)
add_subdirectory(level_zero)
add_subdirectory(strictness)
