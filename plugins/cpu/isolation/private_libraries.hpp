#pragma once

#include <string>
#include <vector>

#include "isolation/shim.h"

namespace weft::cpu {

class PrivateLibrary {
 public:
  explicit PrivateLibrary(void* handle = nullptr) : handle_(handle) {}

  /// From the library, or from one that it needs. Throws Error(unavailable).
  template <class Symbol>
  [[nodiscard]] Symbol* require(const std::string& name) const {
    return reinterpret_cast<Symbol*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const std::string& name) const;

  void* handle_;
};

/// Copies of shared libraries that the rest of the process does not see, even where it has loaded
/// the same files. They live in a namespace of glibc's loader, with a C library and an environment
/// of their own. They are never unloaded, but their environment goes with this object.
///
/// Memory from their `malloc` is not the process's to free, and their thread-specific keys would
/// clash with the process's. The functions throw Error(unavailable) with the reason.
class PrivateLibraries {
 public:
  /// `environment` is all that their `getenv` finds, as NAME=value. Of two, the first counts.
  explicit PrivateLibraries(std::vector<std::string> environment);
  PrivateLibraries(const PrivateLibraries&) = delete;
  PrivateLibraries& operator=(const PrivateLibraries&) = delete;
  ~PrivateLibraries();

  /// Takes a path, or a name for the system to search.
  [[nodiscard]] PrivateLibrary load(const std::string& file) const;

  /// Null where its file is not beside the plugin's folder.
  [[nodiscard]] weft_shim_table* shim() const { return shim_; }

 private:
  std::vector<std::string> environment_;
  std::vector<char*> entries_;
  char*** environ_ = nullptr;  ///< Their C library's variable.
  long space_ = 0;
  weft_shim_table* shim_ = nullptr;
};

}  // namespace weft::cpu
