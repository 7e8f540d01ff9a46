#pragma once

#include <optional>

#include "backend/table_context.hpp"
#include "parallel/fusion.hpp"
#include "sparse/csr_product.hpp"

namespace weft::detail {

/// Whether WEFT_SPARSE offers the plugins every product, or none. No value where it is not set.
std::optional<bool> plugin_products_setting();

/// A plugin's own products for one matrix. The plugin is asked for a plan at the first. The caller
/// takes turns, and orders each stream after the last.
class PluginProduct {
 public:
  PluginProduct() = default;
  PluginProduct(const PluginProduct&) = delete;
  PluginProduct& operator=(const PluginProduct&) = delete;
  ~PluginProduct();

  /// With the task too, if there is one. False where the plugin declines, and has done neither.
  template <class T, class Index>
  bool multiply(const CsrProduct<T, Index>& product, ValueUse use, const RowTask* then) {
    const Pattern<Index>& pattern = product.pattern;
    const weft_csr matrix{.size = sizeof(weft_csr),
                          .value_type = abi_value_type<T>,
                          .index_bytes = sizeof(Index),
                          .rows = pattern.rows,
                          .cols = pattern.cols,
                          .entries = pattern.nnz(),
                          .row_offsets = to_abi(pattern.offsets.weft_address()),
                          .columns = to_abi(pattern.columns.weft_address()),
                          .values = to_abi(product.values.weft_address())};
    const weft_spmm operands{.size = sizeof(weft_spmm),
                             .operation = product.conjugate    ? WEFT_CONJUGATE_TRANSPOSE
                                          : product.transposed ? WEFT_TRANSPOSE
                                                               : WEFT_PLAIN,
                             .values_version = use.version,
                             .alpha = &product.alpha,
                             .beta = &product.beta,
                             .x = to_abi(product.x.values().weft_address()),
                             .y = to_abi(product.y.values().weft_address()),
                             .hints = use.is_worth_a_copy ? std::uint64_t{WEFT_MANY_PRODUCTS} : 0,
                             .columns = product.x.cols(),
                             .x_leading_dimension = product.x.leading_dimension(),
                             .y_leading_dimension = product.y.leading_dimension()};
    product.y.values().weft_address().allocation->mark_written();
    return offer(*product.place.weft_state(), matrix, operands, sizeof(T), then);
  }

 private:
  bool offer(StreamState& stream, const weft_csr& matrix, const weft_spmm& product,
             std::size_t value_bytes, const RowTask* then);
  bool call(StreamState& stream, const weft_spmm& product, const RowTask* then);

  weft_spmv_plan* plan_ = nullptr;
  std::shared_ptr<StreamState> last_stream_;  ///< Null until the plugin has been asked.
};

}  // namespace weft::detail
