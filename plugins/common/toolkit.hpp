#pragma once

// Finding the libraries of a vendor's toolkit, which is often outside the system's search path.

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "weft/error.hpp"
#include "weft/sdk/vendor_library.hpp"

namespace weft::gpu {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

class Toolkit {
 public:
  /// Its folders are those that the variables name or, with none set, the usual ones of Linux.
  Toolkit(std::initializer_list<const char*> variables, std::initializer_list<const char*> usual,
          std::string cure)
      : cure_(std::move(cure)) {
    for (const char* variable : variables) {
      // A relative folder would load code from the working directory.
      const char* value = std::getenv(variable);
      if (value != nullptr && std::filesystem::path(value).is_absolute()) {
        folders_.emplace_back(value);
      }
    }
    if (folders_.empty() && !on_windows) folders_.assign(usual.begin(), usual.end());
  }

  [[nodiscard]] const std::vector<std::filesystem::path>& folders() const { return folders_; }

  /// Opens the first of `names` that the system's own search or a folder has. Throws
  /// Error(unavailable) with the reason.
  sdk::VendorLibrary open(const std::vector<std::string>& names) const {
    std::string reason;
    for (const std::string& name : names) {
      for (const std::string& file : candidates_for(name)) {
        try {
          return {file, cure_};
        } catch (const Error& error) {
          // A file that is there and does not load says more than a name that was not found.
          if (reason.empty() || file != name) reason = error.what();
        }
      }
    }
    throw Error(ErrorCode::unavailable, reason);
  }

  /// The files that may be a library. Its bare name comes first, so that LD_LIBRARY_PATH wins.
  [[nodiscard]] std::vector<std::string> candidates_for(const std::string& name) const {
    std::vector<std::string> files{name};
    for (const std::filesystem::path& toolkit : folders_) {
      for (const char* folder : {on_windows ? "bin/x64" : "lib64", on_windows ? "bin" : "lib"}) {
        std::error_code unreadable;
        const std::filesystem::path file = toolkit / folder / name;
        if (exists(file, unreadable)) files.push_back(file.string());
      }
    }
    return files;
  }

 private:
  std::vector<std::filesystem::path> folders_;
  std::string cure_;
};

}  // namespace weft::gpu
