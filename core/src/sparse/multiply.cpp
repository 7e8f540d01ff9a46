// Checks a product with a sparse matrix, and finds who does it: the plugin, or the generic kernels.

#include "sparse/fused_product.hpp"
#include "sparse/generic_product.hpp"
#include "sparse/product_plan.hpp"
#include "sparse/transposition.hpp"

namespace weft::detail {
namespace {

/// A product with a stored matrix, which is transposed or conjugated or both.
template <class T, class Index>
struct StoredProduct {
  using Plan = ProductPlan<T, Index>;

  StoredProduct(T factor, const Csr<T, Index>& matrix, bool by_columns, T kept,
                const MultiplyOptions& options)
      : alpha(factor),
        stored(&matrix),
        beta(kept),
        transposed(by_columns == (options.operation == Operation::plain)),
        conjugate(is_complex<T> && options.operation == Operation::conjugate_transpose),
        generic(options.generic) {}

  /// `by_plan` takes a product, its stream and its workspace, and may decline. `by_kernels` takes a
  /// GenericProduct.
  template <class ByPlan, class ByKernels>
  void run(Place place, View<const T> x, View<T> y, ByPlan by_plan, ByKernels by_kernels) const {
    Plan& plan = *stored->weft_plan();
    const Pattern<Index>& pattern = *plan.pattern;
    StreamState& stream =
        use_together(place, {plan.values.get(), pattern.offsets.weft_address().allocation,
                             pattern.columns.weft_address().allocation, x.weft_address().allocation,
                             y.weft_address().allocation});
    place = Place(stream);
    plan.with_workspace(stream, [&](typename Plan::Workspace& workspace) {
      if (pattern.nnz() > 0 && by_plan(*this, stream, workspace)) return;
      if (!transposed) return by_kernels(by_own_kernels(place, workspace));
      StoredProduct on_copy = *this;
      on_copy.stored = &current_transpose(place, plan, workspace);
      on_copy.transposed = false;
      on_copy.run(place, x, y, by_plan, by_kernels);
    });
  }

  GenericProduct<T, Index> by_own_kernels(Place place, typename Plan::Workspace& workspace) const {
    return {place,     alpha, *stored->weft_plan()->pattern, stored->values(),
            conjugate, beta,  workspace.piece_sums};
  }

  /// Whether it ran the task too.
  bool vector(Place place, View<const T> x, View<T> y, const RowTask* then) const {
    bool fused = false;
    const auto by_plan = [&](const StoredProduct& product, StreamState& stream,
                             typename Plan::Workspace& workspace) {
      if (product.by_slices(Place(stream), workspace, x, y)) return true;
      if (generic) return false;
      fused = then != nullptr && product.ask(stream, workspace.plugin, x, y, then);
      return fused || product.ask(stream, workspace.plugin, x, y, nullptr);
    };
    run(place, x, y, by_plan, [&](const auto& product) { product.vector(x, y); });
    return fused;
  }

  bool by_slices(Place place, typename Plan::Workspace& workspace, View<const T> x,
                 View<T> y) const {
    if constexpr (std::is_same_v<Index, std::int32_t>) {
      return !transposed && !conjugate &&
             workspace.sliced.multiply(by_own_kernels(place, workspace),
                                       stored->weft_plan()->version(),
                                       stored->weft_plan()->expects_many, x, y);
    } else {
      return false;
    }
  }

  const Csr<T, Index>& current_transpose(Place place, const Plan& plan,
                                         typename Plan::Workspace& workspace) const {
    const std::uint64_t version = plan.version();
    if (version == 0 || version != workspace.transpose_version) {
      const Transposition<Index>& transposition = transposition_of(place, *plan.pattern);
      if (workspace.transpose.weft_plan() == nullptr) {
        workspace.transpose = with_pattern<T>(place, transposition.pattern);
      }
      transpose_values(place, transposition, stored->values(), false, workspace.transpose.values());
      workspace.transpose_version = version;
    }
    return workspace.transpose;
  }

  bool ask(StreamState& stream, PluginProduct& plugin, View<const T> x, View<T> y,
           const RowTask* then) const {
    if (conjugate && !transposed) return false;
    y.weft_address().allocation->mark_written();
    const weft_csr matrix{.size = sizeof(weft_csr),
                          .value_type = abi_value_type<T>,
                          .index_bytes = sizeof(Index),
                          .rows = stored->rows(),
                          .cols = stored->cols(),
                          .entries = stored->nnz(),
                          .row_offsets = to_abi(stored->row_offsets().weft_address()),
                          .columns = to_abi(stored->columns().weft_address()),
                          .values = to_abi(stored->values().weft_address())};
    const weft_spmv product{
        .size = sizeof(weft_spmv),
        .operation = conjugate    ? WEFT_CONJUGATE_TRANSPOSE
                     : transposed ? WEFT_TRANSPOSE
                                  : WEFT_PLAIN,
        .values_version = stored->weft_plan()->version(),
        .alpha = &alpha,
        .beta = &beta,
        .x = to_abi(x.weft_address()),
        .y = to_abi(y.weft_address()),
        .hints = stored->weft_plan()->expects_many ? std::uint64_t{WEFT_MANY_PRODUCTS} : 0};
    return then != nullptr ? plugin.multiply_and_run(stream, matrix, product, *then)
                           : plugin.multiply(stream, matrix, product);
  }

  T alpha;
  const Csr<T, Index>* stored;
  T beta;
  bool transposed;
  bool conjugate;
  bool generic;
};

template <class T, class Index>
ProductShape shape_of(const Csr<T, Index>& stored, bool by_columns, Operation operation) {
  return by_columns ? ProductShape(stored.cols(), stored.rows(), operation)
                    : ProductShape(stored.rows(), stored.cols(), operation);
}

}  // namespace

template <class T, class Index>
bool multiply_and_run(T alpha, const Csr<T, Index>& matrix, Operation operation,
                      DenseView<const T> x, T beta, DenseView<T> y, const RowTask* then) {
  if (y.rows() == 0) return false;
  const StoredProduct<T, Index> product(alpha, matrix, false, beta, {operation});
  bool fused = false;
  for (std::int64_t j = 0; j < x.cols(); ++j) {
    fused = product.vector({}, x.column(j), y.column(j), j + 1 == x.cols() ? then : nullptr);
  }
  return fused;
}

template <class T, class Index>
void expect_many_products(const Csr<T, Index>& matrix) {
  matrix.weft_plan()->expects_many = true;
}

template <class T, class Index>
void multiply_sparse(Place place, T alpha, const Csr<T, Index>& stored, bool by_columns,
                     DenseView<const T> x, T beta, DenseView<T> y, const MultiplyOptions& options) {
  shape_of(stored, by_columns, options.operation).require_operands(x, y);
  require_own_result(stored.values(), x.values(), y.values());
  if (y.rows() == 0 || y.cols() == 0) return;
  // On a CPU the plugin's vector code outruns a kernel that reads the matrix less often.
  if (x.cols() == 1 ||
      (!options.generic && place_of(place, stored).weft_state()->device.is_native())) {
    for (std::int64_t j = 0; j < x.cols(); ++j) {
      StoredProduct<T, Index>(alpha, stored, by_columns, beta, options)
          .vector(place, x.column(j), y.column(j), nullptr);
    }
    return;
  }
  StoredProduct<T, Index>(alpha, stored, by_columns, beta, options)
      .run(
          place, x.values(), y.values(), [](auto&&... /*unasked*/) { return false; },
          [&](const auto& product) { product.dense(x, y); });
}

#define INSTANTIATE(T, Index)                                                                \
  template void multiply_sparse(Place, T, const Csr<T, Index>&, bool, DenseView<const T>, T, \
                                DenseView<T>, const MultiplyOptions&);                       \
  template bool multiply_and_run(T, const Csr<T, Index>&, Operation, DenseView<const T>, T,  \
                                 DenseView<T>, const RowTask*);                              \
  template void expect_many_products(const Csr<T, Index>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
