#pragma once

#include <string>
#include <vector>

namespace weft::cpu {

/// Copies of shared libraries that the rest of the process does not see, even where it has loaded
/// the same files. They live in a namespace of glibc's loader, with a C library and an environment
/// of their own. They are never unloaded, so this object must stay for as long as they may run.
///
/// Memory from their `malloc` is not the process's to free, and their thread-specific keys would
/// clash with the process's. The functions throw Error(unavailable) with the reason.
class PrivateLibraries {
 public:
  /// `environment` is all that their `getenv` finds, as NAME=value. Of two, the first counts.
  explicit PrivateLibraries(std::vector<std::string> environment);
  PrivateLibraries(const PrivateLibraries&) = delete;
  PrivateLibraries& operator=(const PrivateLibraries&) = delete;
  ~PrivateLibraries() = default;

  /// Takes a path, or a name for the system to search.
  void load(const std::string& file);

  /// From the library that was loaded last, or from one that it needs.
  template <class Symbol>
  [[nodiscard]] Symbol* require(const std::string& name) const {
    return reinterpret_cast<Symbol*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const std::string& name) const;

  std::vector<std::string> environment_;
  std::vector<char*> environ_;
  void* library_ = nullptr;
};

}  // namespace weft::cpu
