#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

namespace weft::detail {

/// A file in memory or a part of one, which it keeps alive.
class SharedBytes {
 public:
  SharedBytes() = default;
  explicit SharedBytes(std::string file)
      : file_(std::make_shared<const std::string>(std::move(file))), view_(*file_) {}

  [[nodiscard]] std::string_view view() const { return view_; }
  /// Only as much of it as there is.
  [[nodiscard]] SharedBytes part(std::size_t start, std::size_t size) const {
    SharedBytes bytes = *this;
    bytes.view_ = view_.substr(std::min(start, view_.size()), size);
    return bytes;
  }

 private:
  std::shared_ptr<const std::string> file_;
  std::string_view view_;
};

}  // namespace weft::detail
