// A product is cut into tiles, each of which is one call of a BLAS that has one thread. The tiles
// depend on the shape alone, so the result is the same on any number of threads.

#include "blas/gemm.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "blas/blas.hpp"
#include "blas/tiles.hpp"
#include "thread_pool.hpp"
#include "weft/backend/value_types.hpp"

namespace weft::cpu {
namespace {

// In multiplications. Below this a product takes under a millisecond, which would not repay the
// time and the memory that loading the library takes.
constexpr double least_blas_work = 1 << 22;
// A tile is worth a call and a hand-over, and there are enough for a large machine.
constexpr double least_tile_work = 1 << 18;
constexpr std::int64_t most_gemm_tiles = 128;

// The BLAS copies both operands of each tile, which costs a few percent at this many rows and
// columns of Y.
constexpr std::int64_t shortest_tile_side = 192;
// With a vector it copies nothing, and needs long runs down the columns of A instead.
constexpr std::int64_t shortest_column_run = 4096;
constexpr std::int64_t fewest_tile_columns = 16;

// The partial results of tiles that share a block of Y are this much smaller than their operands.
constexpr std::int64_t operands_over_partials = 128;

double work_of(const weft_gemm& product) {
  return static_cast<double>(product.a->rows * product.a->cols) *
         static_cast<double>(product.x->cols);
}

struct GemmTiles {
  /// Halves the longer side of Y's blocks while it can, and then the terms of the sums.
  explicit GemmTiles(const weft_gemm& product)
      : rows{product.y->rows}, cols{product.y->cols}, terms{product.x->rows} {
    const bool is_plain = product.operation == WEFT_PLAIN;
    const std::int64_t shortest_side = cols.extent > 1 ? shortest_tile_side
                                       : is_plain      ? shortest_column_run
                                                       : fewest_tile_columns;
    const double wanted = std::min<double>(work_of(product) / least_tile_work, most_gemm_tiles);
    while (static_cast<double>(2 * count()) <= wanted) {
      Cut& longer = rows.length() >= cols.length() ? rows : cols;
      const std::int64_t fewest_terms =
          operands_over_partials * std::min(rows.length(), cols.length());
      if (longer.can_halve(shortest_side)) {
        longer.pieces *= 2;
      } else if (terms.can_halve(fewest_terms)) {
        terms.pieces *= 2;
      } else {
        break;
      }
    }
  }

  [[nodiscard]] std::int64_t count() const { return rows.pieces * cols.pieces * terms.pieces; }

  Cut rows;
  Cut cols;
  Cut terms;
};

template <class T>
class TiledGemm {
 public:
  TiledGemm(Blas& blas, const weft_gemm& product)
      : blas_(blas),
        product_(product),
        tiles_(product),
        a_(*product.a),
        x_(*product.x),
        y_(*product.y) {
    // The first part of the terms goes to Y itself.
    const std::int64_t elements = (tiles_.terms.pieces - 1) * product.y->rows * product.y->cols;
    if (elements > 0) partials_ = Block(elements * sizeof(T));
  }

  void run() const {
    parallel_ranges(tiles_.count(), 1, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t tile = begin; tile < end; ++tile) multiply_tile(tile);
    });
    if (tiles_.terms.pieces == 1) return;
    const auto grain = static_cast<std::int64_t>(least_tile_work) / tiles_.terms.pieces;
    parallel_ranges(tiles_.rows.extent * tiles_.cols.extent, grain,
                    [&](std::int64_t begin, std::int64_t end) { add_partials(begin, end); });
  }

 private:
  [[nodiscard]] BlasMatrix<T> result_of(std::int64_t part) const {
    if (part == 0) return y_;
    const std::int64_t rows = tiles_.rows.extent;
    return {partials_.as<T>() + (part - 1) * rows * tiles_.cols.extent, rows};
  }

  void multiply_tile(std::int64_t tile) const {
    const std::int64_t down = tile % tiles_.rows.pieces;
    const std::int64_t across = tile / tiles_.rows.pieces % tiles_.cols.pieces;
    const std::int64_t part = tile / tiles_.rows.pieces / tiles_.cols.pieces;
    const std::int64_t i = tiles_.rows.begin(down);
    const std::int64_t j = tiles_.cols.begin(across);
    const std::int64_t l = tiles_.terms.begin(part);
    const int m = tiles_.rows.size(down);
    const int n = tiles_.cols.size(across);
    const int k = tiles_.terms.size(part);

    const bool is_plain = product_.operation == WEFT_PLAIN;
    const char operation = is_plain ? 'N' : product_.operation == WEFT_TRANSPOSE ? 'T' : 'C';
    const T* const a = is_plain ? a_.at(i, l) : a_.at(l, i);
    const T zero = 0;
    const void* const beta = part == 0 ? product_.beta : &zero;
    const BlasMatrix<T> y = result_of(part);

    if (n == 1) {
      multiply_vector<T>(blas_, operation, is_plain ? m : k, is_plain ? k : m, product_.alpha,
                         {a, a_.stride}, x_.at(l, j), beta, y.at(i, j));
    } else {
      blas_.call<T>(&BlasRoutines::gemm, &operation, "N", &m, &n, &k, product_.alpha, a, &a_.stride,
                    x_.at(l, j), &x_.stride, beta, y.at(i, j), &y.stride);
    }
  }

  /// To the elements of Y from `begin` up to `end`, counted down its columns.
  void add_partials(std::int64_t begin, std::int64_t end) const {
    const std::int64_t rows = tiles_.rows.extent;
    for (std::int64_t j = begin / rows; j * rows < end; ++j) {
      const std::int64_t first = std::max<std::int64_t>(begin - j * rows, 0);
      const std::int64_t last = std::min(end - j * rows, rows);
      T* const column = y_.at(0, j);
      for (std::int64_t part = 1; part < tiles_.terms.pieces; ++part) {
        const T* const partial = result_of(part).at(0, j);
        for (std::int64_t i = first; i < last; ++i) column[i] += partial[i];
      }
    }
  }

  Blas& blas_;
  const weft_gemm& product_;
  GemmTiles tiles_;
  BlasMatrix<T> a_;
  BlasMatrix<T> x_;
  BlasMatrix<T> y_;
  Block partials_;
};

bool fits_blas_integers(const weft_dense* matrix) {
  return std::max(matrix->leading_dimension, matrix->cols) <= INT_MAX;
}

template <class T>
bool multiply_tiles(const weft_gemm& product) {
  // A BLAS would not read A, and so lose a NaN that Weft's kernels show.
  if (*static_cast<const T*>(product.alpha) == T(0)) return false;
  const BlasInUse blas;
  if (blas.get() == nullptr) return false;
  TiledGemm<T>(*blas.get(), product).run();
  return true;
}

}  // namespace

bool multiply_by_blas(const weft_gemm& product) {
  if (work_of(product) < least_blas_work) return false;
  if (!std::ranges::all_of(std::array{product.a, product.x, product.y}, fits_blas_integers)) {
    return false;
  }
  return backend::visit_value_type(product.a->value_type,
                                   [&]<class T>(T /*type*/) { return multiply_tiles<T>(product); });
}

}  // namespace weft::cpu
