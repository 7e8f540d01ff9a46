#pragma once

#include <nvrtc.h>

#include <vector>

#include "weft/sdk/vendor_library.hpp"

namespace weft::cuda {

/// Every function of NVRTC that the plugin calls. They are the same in CUDA 12 and 13.
struct Nvrtc {
  /// Opens the newest NVRTC that is installed, or first that of CUDA 12 where the driver or a card
  /// needs it. One with a known fault gives way to a later one. Throws Error(unavailable) with the
  /// reason.
  explicit Nvrtc(bool prefer_cuda_12);

  void check(nvrtcResult result) const;

  sdk::VendorLibrary library;

  WEFT_VENDOR_FUNCTION(library, nvrtcGetErrorString);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetNumSupportedArchs);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetSupportedArchs);

  WEFT_VENDOR_FUNCTION(library, nvrtcCreateProgram);
  WEFT_VENDOR_FUNCTION(library, nvrtcDestroyProgram);
  WEFT_VENDOR_FUNCTION(library, nvrtcAddNameExpression);  // for existing kernels alone
  WEFT_VENDOR_FUNCTION(library, nvrtcGetLoweredName);
  // --gpu-architecture=sm_NN or compute_NN; for existing kernels also --include-path=
  WEFT_VENDOR_FUNCTION(library, nvrtcCompileProgram);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetProgramLogSize);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetProgramLog);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetCUBINSize);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetCUBIN);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetPTXSize);
  WEFT_VENDOR_FUNCTION(library, nvrtcGetPTX);

  /// As the driver counts: 1000 major + 10 minor.
  int version = 0;
  /// Compute capabilities as 10 major + minor, ascending.
  std::vector<int> architectures;
};

}  // namespace weft::cuda
