find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

target_sources(weft_core PRIVATE
  allocation.cpp counters.cpp device.cpp device_choice.cpp disk_cache.cpp environment.cpp exit.cpp
  kernel_cache.cpp log.cpp profile.cpp recording.cpp registry.cpp replace_file.cpp settings_file.cpp
  stream.cpp timeline.cpp transfer.cpp understudy.cpp)
target_sources(weft_core PRIVATE
  child_process.cpp fork.cpp huge_pages.cpp late_compilation.cpp libraries.cpp probe_cache.cpp probe_conditions.cpp
  printable.cpp probe_report.cpp probing.cpp signal_guard.cpp)
target_compile_definitions(weft_core PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_core PRIVATE
  nlohmann_json::nlohmann_json spdlog::spdlog tomlplusplus::tomlplusplus ZLIB::ZLIB)
