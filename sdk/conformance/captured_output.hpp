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

/// Sends stdout to a temporary file for as long as it lives.
class CapturedOutput {
 public:
  CapturedOutput() {
    std::fflush(stdout);
    if (file_ != nullptr) saved_ = dup(fileno(stdout));
    if (saved_ < 0) {
      throw Error(ErrorCode::system_failed, "cannot send stdout to a temporary file");
    }
    dup2(fileno(file_.get()), fileno(stdout));
  }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput() {
    std::fflush(stdout);
    dup2(saved_, fileno(stdout));
    close(saved_);
  }

  /// Sorted, since items print in any order.
  [[nodiscard]] std::vector<std::string> lines() const {
    std::fflush(stdout);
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
  std::unique_ptr<std::FILE, Close> file_{std::tmpfile()};
  int saved_ = -1;
};

}  // namespace weft::conformance
