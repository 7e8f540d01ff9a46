#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "weft/api.hpp"

namespace weft::detail {

/// Unlike canonical(), this also follows a link to a file that does not exist yet. It stops at a
/// name for a descriptor, such as /proc/self/fd/1.
std::filesystem::path follow_links(std::filesystem::path path);

/// Whether a path stands for something that is written to and never replaced: a device, a pipe, or
/// a descriptor, as /dev/stdout does.
bool names_stream(const std::filesystem::path& path);

/// Writes a file whole or not at all: the bytes go to a neighbour, which `commit` renames over it.
/// Failures throw Error(system_failed), and leave an old file as it was.
///
/// A symbolic link is followed. An old file keeps its permissions and access list, and its owner
/// and group where this process may set them. A file that is mounted by itself cannot be renamed
/// over: `commit` copies into it, and a failure then leaves the neighbour, which the error names.
/// A stream, and the file that takes stdout or stderr, get the bytes after what they already have.
class WEFT_API FileReplacement {
 public:
  explicit FileReplacement(std::string path);
  FileReplacement(const FileReplacement&) = delete;
  FileReplacement& operator=(const FileReplacement&) = delete;
  ~FileReplacement();

  void write(std::string_view bytes);
  void commit();

 private:
  void open_neighbour();
  void copy_into_target();
  [[noreturn]] void fail(int cause, const std::string& cure = {}) const;

  std::string path_;
  std::string target_;
  std::string temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace weft::detail
