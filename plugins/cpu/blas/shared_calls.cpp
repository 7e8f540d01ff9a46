// The tiles of a call depend on its shape alone, so the factors are the same on any number of
// threads.

#include "blas/shared_calls.hpp"

#include <algorithm>

#include "blas/tiles.hpp"
#include "thread_pool.hpp"

namespace weft::cpu {
namespace {

// In multiplications: about ten microseconds, which repays a hand-over.
constexpr double least_shared_work = 1 << 18;
constexpr double work_per_element_read = 8;  // By a product with a vector.
constexpr std::int64_t most_shared_tiles = 128;
// Each tile copies its operands anew. A few may be narrow, so that a small front gets a second
// thread, but many must be wide.
constexpr std::int64_t side_for_each_tile = 48;
constexpr std::int64_t side_of_many_tiles = 384;
// A triangular solve copies only the triangle again.
constexpr std::int64_t side_of_many_solves = 128;

Blas* shared_blas = nullptr;

bool is_letter(const char* given, char upper_case) { return (*given & ~('a' - 'A')) == upper_case; }

/// Halves the longer of the cuts while that pays, and calls `run(down, across)` for each tile.
template <class Run>
void for_each_tile(Cut& rows, Cut& cols, double work, std::int64_t widest_side, Run run) {
  std::int64_t count = 1;
  for (; count < most_shared_tiles && work >= 2 * static_cast<double>(count) * least_shared_work;
       count *= 2) {
    Cut& longer = rows.length() > cols.length() ? rows : cols;
    if (!longer.can_halve(std::min(count * side_for_each_tile, widest_side))) break;
    longer.pieces *= 2;
  }
  if (count == 1) return run(0, 0);
  parallel_ranges(count, 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t tile = begin; tile < end; ++tile) run(tile % rows.pieces, tile / rows.pieces);
  });
}

template <class T>
int shared_gemm(WEFT_GEMM_PARAMETERS) noexcept {
  if (BlasInUse::must_stop()) return 0;
  const BlasMatrix<const T> left(static_cast<const T*>(a), *lda);
  const BlasMatrix<const T> right(static_cast<const T*>(b), *ldb);
  const BlasMatrix<T> result(static_cast<T*>(c), *ldc);
  // A solve for one right-hand side comes here too, and should not copy the factors.
  const bool is_vector = *n == 1 && *k > 0 && is_letter(op_b, 'N');
  Cut rows{*m};
  Cut cols{*n};
  for_each_tile(rows, cols, (is_vector ? work_per_element_read : *n) * *m * *k, side_of_many_tiles,
                [&](std::int64_t down, std::int64_t across) {
                  const std::int64_t i = rows.begin(down);
                  const std::int64_t j = cols.begin(across);
                  const int height = rows.size(down);
                  const int width = cols.size(across);
                  const bool is_plain = is_letter(op_a, 'N');
                  const T* const part = is_plain ? left.at(i, 0) : left.at(0, i);
                  if (is_vector)
                    return multiply_vector<T>(*shared_blas, *op_a, is_plain ? height : *k,
                                              is_plain ? *k : height, alpha, {part, *lda},
                                              right.values, beta, result.at(i, 0));
                  shared_blas->call<T>(&BlasRoutines::gemm, op_a, op_b, &height, &width, k, alpha,
                                       part, lda,
                                       is_letter(op_b, 'N') ? right.at(0, j) : right.at(j, 0), ldb,
                                       beta, result.at(i, j), ldc);
                });
  return 1;
}

// The right-hand sides are independent: columns where the triangle is on the left, and else rows.
template <class T>
int shared_trsm(WEFT_TRSM_PARAMETERS) noexcept {
  if (BlasInUse::must_stop()) return 0;
  const bool is_left = is_letter(side, 'L');
  if (is_left && *n == 1 && *static_cast<const T*>(alpha) == T(1)) {
    shared_blas->call<T>(&BlasRoutines::trsv, triangle, op, diagonal, m, a, lda, b, n);
    return 1;
  }
  const int order = is_left ? *m : *n;
  const BlasMatrix<T> sides(static_cast<T*>(b), *ldb);
  Cut whole{1};
  Cut cut{is_left ? *n : *m};
  // A solve has half the multiplications of a product, but takes about as long.
  for_each_tile(whole, cut, 1.0 * *m * *n * order, side_of_many_solves,
                [&](std::int64_t /*down*/, std::int64_t piece) {
                  const std::int64_t first = cut.begin(piece);
                  const int count = cut.size(piece);
                  shared_blas->call<T>(&BlasRoutines::trsm, side, triangle, op, diagonal,
                                       is_left ? m : &count, is_left ? &count : n, alpha, a, lda,
                                       is_left ? sides.at(0, first) : sides.at(first, 0), ldb);
                });
  return 1;
}

template <class T>
int plain_gemv(WEFT_GEMV_PARAMETERS) noexcept {
  if (BlasInUse::must_stop()) return 0;
  shared_blas->call<T>(&BlasRoutines::gemv, op, m, n, alpha, a, lda, x, x_step, beta, y, y_step);
  return 1;
}

}  // namespace

void share_blas_calls(Blas& blas, weft_shim_table& shim) {
  shared_blas = &blas;
#define WEFT_SHARE(T, unused) \
  shim.blas[backend::ValueTraits<T>::number] = {shared_gemm<T>, shared_trsm<T>, plain_gemv<T>};
  WEFT_VALUE_TYPES(WEFT_SHARE, )
#undef WEFT_SHARE
}

}  // namespace weft::cpu
