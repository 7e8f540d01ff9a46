// A block is made orthonormal through the eigenvectors of its Gram matrix (Stathopoulos and Wu's
// SVQB, 2002), so that all work on long vectors is products of matrices.

#include "solvers/eigen/basis.hpp"

#include "dense/instantiate.hpp"
#include "dense/products.hpp"

namespace weft::detail {
namespace {

// A pass is the last if it leaves this much of each direction's square. With less, the basis's own
// errors would grow from one block to the next.
constexpr double clean_share = 0.5;
// It also needs a Gram matrix with no smaller eigenvalue than this.
constexpr double least_gram_value = 0.02;
constexpr int most_projections = 5;

}  // namespace

void refuse_not_finite() {
  refuse_solver("eigenpairs: a product with K, M or the preconditioner is not finite");
}

template <class T>
BlockSpace<T>::BlockSpace(OperatorShape where, LinearOperator<T> mass)
    : shape(std::move(where)),
      mass_(std::move(mass)),
      weighted_(shape.device, shape.rows),
      rotated_(shape.device, shape.rows) {}

template <class T>
Dense<T> BlockSpace<T>::new_block(std::int64_t columns) const {
  const std::int64_t stride = padded_rows(shape.rows);
  return {shape.rows, columns,
          uninitialized<T>(shape.device, dense_span(shape.rows, columns, stride)), stride};
}

template <class T>
void BlockSpace<T>::randomize(Block x) {
  VectorSteps<T>::randomize(shape.blocks.first(), std::exchange(drawn_, drawn_ + x.cols()), x);
}

template <class T>
auto BlockSpace<T>::weighted(ConstBlock x) -> ConstBlock {
  if (!mass_ || x.cols() == 0) return x;
  const Block product = weighted_.first(x.cols());
  mass_.apply(x, product);
  return product;
}

template <class T>
auto BlockSpace<T>::inner(ConstBlock a, ConstBlock b) -> Small {
  Small products(a.cols(), b.cols());
  if (products.values.empty()) return products;
  auto on_device = Dense<T>::zeros(shape.device, a.cols(), b.cols());
  dense_product<T>(shape.device, 1, a, Operation::conjugate_transpose, b, 0, on_device, workspace_);
  std::ranges::copy(to_host(on_device.values()), products.values.begin());
  sum_over_ranks(shape.ranks(), std::span(products.values));
  for (const auto& product : products.values) {
    if (!is_finite(product)) refuse_not_finite();
  }
  return products;
}

template <class T>
void BlockSpace<T>::combine(T alpha, ConstBlock v, const Small& c, T beta, Block y) {
  if (y.cols() == 0 || (v.cols() == 0 && beta == T(1))) return;
  std::vector<T> rounded;
  for (const auto& element : c.values) rounded.push_back(static_cast<T>(element));
  const Dense<T> on_device(c.rows, c.cols, to_device(shape.device, rounded));
  dense_product<T>(shape.device, alpha, v, Operation::plain, on_device, beta, y, workspace_);
}

template <class T>
void BlockSpace<T>::rotate(Block v, const Small& c) {
  const Block result = rotated_.first(c.cols);
  combine(1, v, c, 0, result);
  VectorSteps<T>::copy(result, v.slice_columns(0, c.cols));
}

template <class T>
std::int64_t BlockSpace<T>::clean(ConstBlock locked, ConstBlock basis, Block w, Small* parts) {
  constexpr double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
  for (int pass = 0; pass < most_projections && w.cols() > 0; ++pass) {
    const std::int64_t k = w.cols();
    Small along_locked(0, k);
    Small along_basis(0, k);
    if (locked.cols() + basis.cols() > 0) {
      const ConstBlock mw = weighted(w);
      along_locked = inner(locked, mw);
      along_basis = inner(basis, mw);
      combine(-1, locked, along_locked, 1, w);
      combine(-1, basis, along_basis, 1, w);
    }
    if (pass == 0 && parts != nullptr) *parts = along_basis;

    const Small gram = inner(w, weighted(w));
    std::vector<double> scales(k);
    for (std::int64_t j = 0; j < k; ++j) {
      const double left = std::sqrt(std::max(std::real(gram(j, j)), 0.0));
      const double given =
          std::hypot(left, along_locked.column_length(j), along_basis.column_length(j));
      // What a second pass still takes most of was only rounding.
      if (!(left > (pass == 0 ? 0 : 0.01) * given)) continue;
      scales[j] = 1 / left;
    }
    const SmallEigenpairs pairs(
        Small::of(k, k, [&](auto i, auto j) { return scales[i] * gram(i, j) * scales[j]; }));
    // The Gram matrix cannot tell a short direction from none. It stays for one more pass.
    const double noise = 10 * epsilon * pairs.values.back();
    const bool drops = pass > 0 || parts == nullptr;
    const std::int64_t kept = std::ranges::count_if(
        pairs.values, [&](double value) { return drops ? value > noise : noise > 0; });
    const Small turn = Small::of(k, kept, [&](auto i, auto j) {
      const std::int64_t from = k - 1 - j;
      return scales[i] * pairs.vectors(i, from) / std::sqrt(std::max(pairs.values[from], noise));
    });
    rotate(w, turn);
    w = w.slice_columns(0, kept);
    const Small from_locked = along_locked * turn;
    const Small from_basis = along_basis * turn;
    bool is_clean = kept == 0 || pairs.values[k - kept] > least_gram_value;
    for (std::int64_t j = 0; j < kept; ++j) {
      const double taken = std::hypot(from_locked.column_length(j), from_basis.column_length(j));
      is_clean = is_clean && clean_share * (1 + taken * taken) < 1;
    }
    if (is_clean) break;
  }
  return w.cols();
}

template <class T>
auto BlockSpace<T>::orthonormalize(ConstBlock locked, ConstBlock basis, Block w) -> Small {
  Small parts(basis.cols(), w.cols());
  std::int64_t found = clean(locked, basis, w, &parts);
  for (int attempt = 0; found < w.cols(); ++attempt) {
    if (attempt == most_projections) {
      refuse_solver("eigenpairs: M is singular to working precision: it must be positive definite");
    }
    // The columns that were found stay in the span.
    randomize(w.slice_columns(found, w.cols()));
    found = clean(locked, basis, w, nullptr);
  }
  return parts;
}

template <class T>
std::int64_t BlockSpace<T>::span_of(Block w) {
  return clean(w.slice_columns(0, 0), w.slice_columns(0, 0), w, nullptr);
}

#define INSTANTIATE(T) template class BlockSpace<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
