#pragma once

#include "backend/table_context.hpp"
#include "parallel/fusion.hpp"

namespace weft::detail {

/// A plugin's own SpMV for one matrix. The plugin is asked at the first product. The caller takes
/// turns, and orders each stream after the last.
class PluginProduct {
 public:
  PluginProduct() = default;
  PluginProduct(const PluginProduct&) = delete;
  PluginProduct& operator=(const PluginProduct&) = delete;
  ~PluginProduct();

  /// False where the plugin declines, or WEFT_SPARSE=generic.
  bool multiply(StreamState& stream, const weft_csr& matrix, const weft_spmv& product);
  /// The same, with the task too.
  bool multiply_and_run(StreamState& stream, const weft_csr& matrix, const weft_spmv& product,
                        const RowTask& then);

 private:
  bool has_plan(StreamState& stream, const weft_csr& matrix);

  weft_spmv_plan* plan_ = nullptr;
  std::shared_ptr<StreamState> last_stream_;  ///< Null until the plugin has been asked.
};

}  // namespace weft::detail
