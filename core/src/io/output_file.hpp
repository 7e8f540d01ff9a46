#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/replace_file.hpp"

struct z_stream_s;

namespace weft::detail {

/// Printed numbers and words.
struct Text {
  Text& operator<<(std::string_view words);
  Text& operator<<(std::int64_t number);
  /// With 17 significant digits, which give back the same bits.
  Text& operator<<(double number);

  std::string bytes;
};

/// A file that appears whole at `commit` or not at all, gzipped where its name ends in .gz.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  ~OutputFile();

  OutputFile& operator<<(const auto& piece) {
    pending_ << piece;
    if (pending_.bytes.size() >= 1U << 18) write({});
    return *this;
  }

  /// Writes what is pending, and then these bytes without copying them.
  void write(std::string_view bytes);

  /// Adds what `print(text, first, last)` gives for each run of the entries, on several threads.
  void print_entries(std::int64_t count,
                     const std::function<void(Text&, std::int64_t, std::int64_t)>& print);

  void commit();

 private:
  void deflate_into_file(std::string_view bytes, int flush);

  FileReplacement file_;
  Text pending_;
  std::unique_ptr<z_stream_s> gzip_;
};

}  // namespace weft::detail
