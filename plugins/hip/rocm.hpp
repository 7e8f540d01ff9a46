#pragma once

// The names of ROCm's libraries. A major version of HIP changes structs and enumerations, so only
// the libraries of the one that the plugin was built for are ever opened. ROCm's own version may
// differ from that of its HIP.

#include <hip/hip_version.h>

#include <string>

#include "common/toolkit.hpp"

namespace weft::hip {

/// As the runtime counts: 10000000 major + 100000 minor + patch.
struct Version {
  int number = HIP_VERSION;

  [[nodiscard]] int major() const { return number / 10'000'000; }
  [[nodiscard]] int minor() const { return number / 100'000 % 100; }
  [[nodiscard]] std::string text() const {
    return std::to_string(major()) + '.' + std::to_string(minor());
  }
};

inline std::string version_cure() {
  const std::string hip = "HIP " + std::to_string(HIP_VERSION_MAJOR);
  return "this plugin was built for " + hip + ": install a ROCm with " + hip +
         " or set ROCM_PATH to its folder, or build Weft with the ROCm that you have";
}

inline sdk::VendorLibrary open_rocm_library(const std::string& on_linux,
                                            const std::string& on_windows) {
  const gpu::Toolkit rocm({"ROCM_PATH", "HIP_PATH"}, {"/opt/rocm"}, version_cure());
  return rocm.open({gpu::on_windows ? on_windows : on_linux});
}

inline sdk::VendorLibrary open_runtime() {
  const std::string major = std::to_string(HIP_VERSION_MAJOR);
  return open_rocm_library("libamdhip64.so." + major,
                           HIP_VERSION_MAJOR == 5 ? "amdhip64.dll" : "amdhip64_" + major + ".dll");
}

}  // namespace weft::hip
