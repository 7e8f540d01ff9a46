#pragma once

#include <memory>
#include <string>

#include "weft/backend/backend.hpp"

namespace weft::sdk {

/// Writes to core's log, which WEFT_LOG shows. The level is one of WEFT_LOG_*.
void log(int level, const std::string& message);

/// For a vendor's library: the folder for files that only save time, which may be empty, and the
/// threads of the host that it may use.
std::string cache_folder();
std::uint32_t thread_count();

namespace detail {
const weft_plugin* make_table(const weft_host* host, std::unique_ptr<backend::Backend> (*make)());
}

}  // namespace weft::sdk

/// Makes a class derived from weft::backend::Backend the plugin of this library. Use it once, at
/// global scope. The class is constructed when the plugin is first probed, and never destroyed.
#define WEFT_EXPORT_BACKEND(Class)                                                  \
  extern "C" const weft_plugin* weft_plugin_entry(const weft_host* host) {          \
    return weft::sdk::detail::make_table(                                           \
        host, [] { return std::unique_ptr<weft::backend::Backend>(new (Class)); }); \
  }
