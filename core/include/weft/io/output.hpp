#pragma once

// Writing any file as Weft writes a matrix: whole or not at all.

#include <string>
#include <string_view>

#include "weft/api.hpp"

namespace weft {

/// Writes a new file beside the old one, and renames it. A failure throws Error(system_failed), and
/// leaves the old file as it was. A stream gets the bytes after what it already has.
WEFT_API void replace_file(const std::string& path, std::string_view bytes);

/// Throws what the start of such a write would, and changes no file. Call it before long work.
WEFT_API void check_writable(const std::string& path);

/// Where a write to a path goes.
struct OutputTarget {
  /// Absolute and without links, also where the file does not exist yet. Empty where a folder on
  /// the way cannot be searched.
  std::string path;
  /// A pipe, a device, or a name for a descriptor such as /dev/stdout. It is never replaced.
  bool is_stream = false;
};

WEFT_API OutputTarget output_target(const std::string& path);

}  // namespace weft
