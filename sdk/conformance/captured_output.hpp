#pragma once

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "weft/error.hpp"

namespace weft::conformance {

/// Sends a standard stream to a temporary file for as long as it lives.
class CapturedOutput {
 public:
  explicit CapturedOutput(std::FILE* stream = stdout) : stream_(stream) {
    std::fflush(stream_);
    if (file_ != nullptr) saved_ = dup(fileno(stream_));
    if (saved_ < 0) {
      throw Error(ErrorCode::system_failed, "cannot send stdout to a temporary file");
    }
    dup2(fileno(file_.get()), fileno(stream_));
  }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput() {
    std::fflush(stream_);
    dup2(saved_, fileno(stream_));
    close(saved_);
  }

  /// Sorted, since items print in any order.
  [[nodiscard]] std::vector<std::string> lines() const {
    std::fflush(stream_);
    std::vector<std::string> lines;
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) return lines;
    for (char line[256]; std::fgets(line, sizeof(line), file_.get()) != nullptr;) {
      lines.emplace_back(line, std::strcspn(line, "\r\n"));
    }
    std::sort(lines.begin(), lines.end());
    return lines;
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::FILE* stream_;
  std::unique_ptr<std::FILE, Close> file_{std::tmpfile()};
  int saved_ = -1;
};

}  // namespace weft::conformance
