// Checks a product with a sparse matrix, and chooses who does it.

#include "dense/shared_elements.hpp"
#include "sparse/fused_product.hpp"
#include "sparse/product_plan.hpp"
#include "sparse/transposition.hpp"

namespace weft::detail {
namespace {

// A copy costs several products, so values that are used once or twice never get one.
constexpr std::int64_t products_before_a_copy = 2;

/// Counts one more product. This rule serves Weft's own slices and every plugin.
template <class T, class Index>
ValueUse count_use(ProductPlan<T, Index>& plan) {
  auto& workspace = plan.workspace;
  const std::uint64_t version = plan.version();
  if (version != workspace.counted_version) workspace.products = 0;
  workspace.counted_version = version;
  ++workspace.products;
  const bool is_reused = plan.expects_many || workspace.products > products_before_a_copy;
  return {version, version != 0 && is_reused};
}

template <class T, class Index>
bool is_offered_to_plugin(const CsrProduct<T, Index>& product, bool is_in_a_solver) {
  if (product.pattern.nnz() == 0) return false;
  // The ABI has no such operations.
  if ((product.conjugate && !product.transposed) || product.relaxation) return false;
  if (const std::optional<bool> wanted = plugin_products_setting()) return *wanted;
  // A call into a vendor's library would cut the graph of an iteration.
  return !is_in_a_solver || product.place.weft_state()->device.is_native();
}

template <class T, class Index>
const Csr<T, Index>& current_transpose(ProductPlan<T, Index>& plan,
                                       const CsrProduct<T, Index>& product, std::uint64_t version) {
  auto& workspace = plan.workspace;
  if (version != 0 && version == workspace.transpose_version) return workspace.transpose;
  const Transposition<Index>& transposition = transposition_of(product.place, product.pattern);
  if (workspace.transpose.weft_plan() == nullptr) {
    workspace.transpose = with_pattern<T>(product.place, transposition.pattern);
    workspace.transpose.weft_plan()->expects_many = plan.expects_many;
  }
  transpose_values(product.place, transposition, product.values, false,
                   workspace.transpose.values());
  workspace.transpose_version = version;
  return workspace.transpose;
}

// On a CPU a plugin's vector code outruns a generic kernel that reads the matrix less often.
template <class T, class Index>
bool multiply_in_turn(typename ProductPlan<T, Index>::Workspace& workspace,
                      const CsrProduct<T, Index>& product, ValueUse use) {
  const bool is_native = product.place.weft_state()->device.is_native();
  if (!is_native || product.transposed || product.x.cols() == 1) return false;
  for (std::int64_t j = 0; j < product.x.cols(); ++j) {
    if (workspace.plugin.multiply(product.part(j, 1), use, nullptr)) continue;
    if (j == 0) return false;
    workspace.generic.multiply(product.part(j, 1));
  }
  return true;
}

/// How a stored matrix is to be taken, and by whom.
struct ProductRequest {
  bool transposed;
  bool conjugate;
  bool generic;
  const RowTask* then;
};

template <class T>
ProductRequest request_for(bool by_columns, const MultiplyOptions& options, const RowTask* then) {
  return {.transposed = by_columns == (options.operation == Operation::plain),
          .conjugate = is_complex<T> && options.operation == Operation::conjugate_transpose,
          .generic = options.generic,
          .then = then};
}

/// The first of the four ways that takes the product does it. Returns whether that ran the task
/// too.
template <class T, class Index>
bool choose_and_multiply(Place place, T alpha, const Csr<T, Index>& matrix, DenseView<const T> x,
                         T beta, DenseView<T> y, ProductRequest request,
                         std::optional<Relaxation<T>> relaxation = {}) {
  if (y.rows() == 0 || y.cols() == 0) return false;
  ProductPlan<T, Index>& plan = *matrix.weft_plan();
  const Pattern<Index>& pattern = *plan.pattern;
  StreamState& stream = use_together(
      place, {plan.values.get(), pattern.offsets.weft_address().allocation,
              pattern.columns.weft_address().allocation, x.values().weft_address().allocation,
              y.values().weft_address().allocation});
  const auto lock = plan.lock_workspace(stream);
  auto& workspace = plan.workspace;
  const CsrProduct<T, Index> product{
      Place(stream), alpha, pattern,   matrix.values(), request.transposed, request.conjugate, x,
      beta,          y,     relaxation};
  const ValueUse use = count_use(plan);

  // 1. On a GPU, Weft's slices outrun the vendors' libraries wherever they suit the pattern.
  if (workspace.sliced.multiply(product, use, workspace.generic)) return false;

  // 2. The plugin's own code.
  if (!request.generic && is_offered_to_plugin(product, plan.expects_many)) {
    if (request.then != nullptr && workspace.plugin.multiply(product, use, request.then))
      return true;
    if (workspace.plugin.multiply(product, use, nullptr)) return false;
    if (multiply_in_turn(workspace, product, use)) return false;
  }

  // 3. A transposed product starts over as a plain one, on a transposed copy.
  if (request.transposed) {
    request.transposed = false;
    const Csr<T, Index>& transpose = current_transpose(plan, product, use.version);
    return choose_and_multiply(product.place, alpha, transpose, x, beta, y, request);
  }

  // 4. The generic kernels take anything.
  workspace.generic.multiply(product);
  return false;
}

template <class T, class Index>
ProductShape shape_of(const Csr<T, Index>& stored, bool by_columns, Operation operation) {
  return by_columns ? ProductShape(stored.cols(), stored.rows(), operation)
                    : ProductShape(stored.rows(), stored.cols(), operation);
}

}  // namespace

template <class T, class Index>
bool multiply_and_run(T alpha, const Csr<T, Index>& matrix, Operation operation,
                      DenseView<const T> x, T beta, DenseView<T> y, const RowTask* then) {
  return choose_and_multiply(Place(), alpha, matrix, x, beta, y,
                             request_for<T>(false, {operation}, then));
}

template <class T>
void multiply_and_relax(const Csr<T>& matrix, const Relaxation<T>& relaxation, T alpha,
                        DenseView<const T> x, DenseView<T> y) {
  choose_and_multiply<T>(Place(), alpha, matrix, x, 0, y, request_for<T>(false, {}, nullptr),
                         relaxation);
}

template <class T, class Index>
void expect_many_products(const Csr<T, Index>& matrix) {
  matrix.weft_plan()->expects_many = true;
}

template <class T, class Index>
void multiply_sparse(Place place, T alpha, const Csr<T, Index>& stored, bool by_columns,
                     DenseView<const T> x, T beta, DenseView<T> y, const MultiplyOptions& options) {
  shape_of(stored, by_columns, options.operation).require_operands(x, y);
  if (share_elements<T>(x, y) || views_overlap(stored.values(), y.values())) {
    require_own_result(stored.values(), x.values(), y.values());
  }
  choose_and_multiply(place, alpha, stored, x, beta, y,
                      request_for<T>(by_columns, options, nullptr));
}

#define INSTANTIATE(T, Index)                                                                \
  template void multiply_sparse(Place, T, const Csr<T, Index>&, bool, DenseView<const T>, T, \
                                DenseView<T>, const MultiplyOptions&);                       \
  template bool multiply_and_run(T, const Csr<T, Index>&, Operation, DenseView<const T>, T,  \
                                 DenseView<T>, const RowTask*);                              \
  template void expect_many_products(const Csr<T, Index>&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T)                                                                         \
  template void multiply_and_relax(const Csr<T>&, const Relaxation<T>&, T, DenseView<const T>, \
                                   DenseView<T>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
