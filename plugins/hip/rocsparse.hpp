#pragma once

#include <rocsparse.h>

#include <complex>

#include "rocm.hpp"

namespace weft::hip {

/// Every function of rocSPARSE that the plugin calls. The typed products are the same in ROCm 5, 6
/// and 7, whereas the generic rocsparse_spmv changed its parameters in 6 and is deprecated in 7.
struct Rocsparse {
  sdk::VendorLibrary library = open_rocm_library(
      HIP_VERSION_MAJOR == 5 ? "librocsparse.so.0" : "librocsparse.so.1", "rocsparse.dll");

  WEFT_VENDOR_FUNCTION(library, rocsparse_create_handle);
  WEFT_VENDOR_FUNCTION(library, rocsparse_destroy_handle);
  WEFT_VENDOR_FUNCTION(library, rocsparse_set_stream);
  WEFT_VENDOR_FUNCTION(library, rocsparse_create_mat_descr);  // general, and indexed from 0
  WEFT_VENDOR_FUNCTION(library, rocsparse_destroy_mat_descr);

  // Never transposed, with no analysis, and with alpha and beta on the host.
  WEFT_VENDOR_FUNCTION(library, rocsparse_scsrmv);
  WEFT_VENDOR_FUNCTION(library, rocsparse_dcsrmv);
  WEFT_VENDOR_FUNCTION(library, rocsparse_ccsrmv);
  WEFT_VENDOR_FUNCTION(library, rocsparse_zcsrmv);

  /// The product for the type of the argument.
  template <class T>
  void csrmv(T) const = delete;
  [[nodiscard]] auto csrmv(float) const { return rocsparse_scsrmv; }
  [[nodiscard]] auto csrmv(double) const { return rocsparse_dcsrmv; }
  [[nodiscard]] auto csrmv(std::complex<float>) const { return rocsparse_ccsrmv; }
  [[nodiscard]] auto csrmv(std::complex<double>) const { return rocsparse_zcsrmv; }
};

}  // namespace weft::hip
