#include "nvrtc.hpp"

#include <algorithm>
#include <string>

#include "driver.hpp"
#include "toolkit.hpp"
#include "weft/error.hpp"
#include "weft/sdk/export.hpp"

namespace weft::cuda {
namespace {

std::string nvrtc_file(int major) {
  const std::string number = std::to_string(major);
  return on_windows ? "nvrtc64_" + number + "0_0.dll" : "libnvrtc.so." + number;
}

int version_of(const sdk::VendorLibrary& nvrtc) {
  int major = 0;
  int minor = 0;
  nvrtc.require<decltype(nvrtcVersion)>("nvrtcVersion")(&major, &minor);
  return 1000 * major + 10 * minor;
}

// By NVIDIA's release notes, these may lose track of threads in nested branches.
bool may_miscompile(int version) { return version >= 12080 && version < 13030; }

sdk::VendorLibrary mended_if_installed(const sdk::VendorLibrary& first) {
  const int version = version_of(first);
  if (!may_miscompile(version)) return first;
  for (const std::string& file : toolkit().candidates_for(nvrtc_file(13))) {
    try {
      sdk::VendorLibrary other(file, "");
      if (version_of(other) > version && !may_miscompile(version_of(other))) return other;
    } catch (const Error& error) {
      sdk::log(WEFT_LOG_DEBUG, error.what());
    }
  }
  return first;
}

sdk::VendorLibrary open_nvrtc(bool prefer_cuda_12) {
  std::vector<std::string> names{nvrtc_file(13), nvrtc_file(12)};
  if (prefer_cuda_12) std::ranges::reverse(names);
  try {
    const sdk::VendorLibrary first = toolkit().open(names);
    return prefer_cuda_12 ? first : mended_if_installed(first);
  } catch (const Error& error) {
    throw Error(ErrorCode::unavailable,
                std::string("NVRTC, which compiles the kernels, is missing: ") + error.what());
  }
}

// NVRTC opens this by its bare name. That fails in a folder that the system does not search, unless
// the library is in the process already.
void open_builtins(int major, int minor) {
  const std::string number =
      std::to_string(major) + (on_windows ? "" : ".") + std::to_string(minor);
  try {
    toolkit().open(
        {on_windows ? "nvrtc-builtins64_" + number + ".dll" : "libnvrtc-builtins.so." + number});
  } catch (const Error& error) {
    sdk::log(WEFT_LOG_DEBUG, error.what());  // Some builds of NVRTC look beside themselves.
  }
}

}  // namespace

Nvrtc::Nvrtc(bool prefer_cuda_12) : library(open_nvrtc(prefer_cuda_12)) {
  version = version_of(library);
  open_builtins(version / 1000, version % 1000 / 10);
  sdk::log(WEFT_LOG_INFO,
           "NVRTC " + version_text(version) +
               (may_miscompile(version) ? ", which may miscompile nested branches: 13.3 mends that"
                                        : ""));

  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  architectures.resize(count);
  check(nvrtcGetSupportedArchs(architectures.data()));
}

void Nvrtc::check(nvrtcResult result) const {
  if (result == NVRTC_SUCCESS) return;
  throw Error(
      result == NVRTC_ERROR_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::compile_failed,
      std::string("NVRTC failed: ") + nvrtcGetErrorString(result));
}

}  // namespace weft::cuda
