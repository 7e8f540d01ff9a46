#include "direct/factors.hpp"

#include "blas/blas.hpp"
#include "direct/balanced_factors.hpp"
#include "direct/dense_matrix.hpp"
#include "direct/sparse_matrix.hpp"

namespace weft::cpu {
namespace {

// A smaller dense matrix takes under 50 microseconds, which would not repay loading the BLAS.
constexpr Node fewest_rows_for_lapack = 64;

template <class T, class Matrix>
weft_analysis offer(Matrix matrix, std::int64_t rows, std::uint32_t kind) {
  auto factors = std::make_unique<BalancedFactors<T, Matrix>>(std::move(matrix),
                                                              static_cast<Node>(rows), kind);
  const Cost cost = factors->cost();
  return {.size = sizeof(weft_analysis),
          .factors = factors.release(),
          .entries = cost.fill.entries,
          .operations = cost.fill.operations,
          .bytes = cost.bytes,
          .seconds = cost.seconds};
}

}  // namespace

weft_analysis analyze(const weft_csr& matrix, std::uint32_t kind) {
  if (kind > WEFT_CHOLESKY_OR_LDLH) return {};
  // A Hermitian matrix may be doubled.
  if (matrix.rows > INT32_MAX / 2) {
    throw Error(ErrorCode::overflow,
                "the matrix has too many rows to be factored (use an iterative method)");
  }
  return backend::visit_value_type(matrix.value_type, [&]<class T>(T /*type*/) {
    return offer<T>(SparseMatrix<T>::analysed(matrix, kind), matrix.rows, kind);
  });
}

weft_analysis analyze(const weft_dense& matrix, std::uint32_t kind) {
  if (kind != WEFT_LU && kind != WEFT_CHOLESKY) return {};
  const bool has_lapack = matrix.rows >= fewest_rows_for_lapack && BlasInUse().get() != nullptr;
  if (kind == WEFT_CHOLESKY && !has_lapack) return {};
  return backend::visit_value_type(matrix.value_type, [&]<class T>(T /*type*/) {
    return offer<T>(DenseMatrix<T>(matrix, kind == WEFT_CHOLESKY, has_lapack), matrix.rows, kind);
  });
}

}  // namespace weft::cpu
