#include "solvers/row_sums.hpp"

#include "solvers/scrambled_index.hpp"
#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// A row's terms cancel to a share t in all of these with a chance of about t³.
constexpr int probe_count = 3;
// A CPU follows this many columns of a dense matrix down their rows at once.
constexpr std::int64_t columns_in_a_sweep = 16;

/// Calls `visit(value, column)` for each entry in a row of a sparse or a dense matrix.
constexpr void for_each_in_row(auto a, auto row, auto visit) {
  if constexpr (requires { a.row(row); }) {
    for (auto k : a.row(row)) visit(var(a.values()[k]), a.columns()[k]);
  } else {
    for (auto j : range(0, a.cols())) visit(var(a(row, j)), j);
  }
}

constexpr auto add_magnitudes = [](auto row, auto a, auto x, auto y) {
  auto sum = var(row, RealOf<scalar_t<decltype(y)>>());
  for_each_in_row(a, row, [&](auto value, auto column) { sum += abs(value * x[column]); });
  y[row] += sum;
};

// high + low += term, with no rounding but that of low (Knuth's two-sum).
constexpr void add_exactly(auto& high, auto& low, auto term) {
  const auto sum = high + term;
  const auto taken = sum - high;
  low += (high - (sum - taken)) + (term - taken);
  high = sum;
}

// The step of Ogita, Rump and Oishi's Dot2 (2005). A compiler could fuse a plain product into the
// sums that follow, and their rounding would then no longer be the one that is accounted for.
constexpr void add_product(auto& high, auto& low, auto a, auto b) {
  const auto product = weft::fma(a, b, scalar_t<decltype(a)>());
  low += weft::fma(a, b, -product);
  add_exactly(high, low, product);
}

// r + rest -= A x. Without `rest`, r takes the rounded sum.
constexpr auto subtract_row = [](auto row, auto a, auto x, auto r, auto rest) {
  using T = scalar_t<decltype(r)>;
  const auto carries = rest.size() > 0;
  const auto carried = select(carries, [&] { return var(rest[row]); }, T());
  auto high = var(real(r[row]));
  auto low = var(real(carried));
  if constexpr (is_complex<T>) {
    auto imaginary_high = var(imag(r[row]));
    auto imaginary_low = var(imag(carried));
    for_each_in_row(a, row, [&](auto value, auto column) {
      const auto element = var(x[column]);
      add_product(high, low, -real(value), real(element));
      add_product(high, low, imag(value), imag(element));
      add_product(imaginary_high, imaginary_low, -real(value), imag(element));
      add_product(imaginary_high, imaginary_low, -imag(value), real(element));
    });
    r[row] = make_complex(high, imaginary_high);
    const auto lows = make_complex(low, imaginary_low);
    when(carries, [&] { rest[row] = lows; }).otherwise([&] { r[row] += lows; });
  } else {
    for_each_in_row(
        a, row, [&](auto value, auto column) { add_product(high, low, -value, var(x[column])); });
    r[row] = high;
    when(carries, [&] { rest[row] = low; }).otherwise([&] { r[row] += low; });
  }
};

// Each element times a random number between 1/2 and 3/2 in magnitude, so equal terms seldom
// cancel.
constexpr auto randomize_signs = [](auto i, auto first, auto salt, auto x, auto probe) {
  using R = RealOf<scalar_t<decltype(probe)>>;
  const auto bits = scrambled_index(scrambled_index(first + i) + salt);
  const auto size = R(0.5) + cast<R>(bits >> 8) / R(1 << 23);
  probe[i] = select((bits & 1U) == 0, size, -size) * x[i];
};

constexpr auto add_magnitude = [](auto i, auto image, auto y) { y[i] += abs(image[i]); };

/// Calls `use(part, its part of x)` for the matrix, for some columns of a dense one at a time, or
/// for a rank's own block and its coupling.
template <class T, class Use>
void for_each_part(const LinearOperator<T>& matrix, View<const T> x, Use use) {
  if (const auto* dense = as_dense(matrix)) {
    const DenseView<const T> a = dense->matrix;
    const std::int64_t step =
        matrix.device().weft_state().is_native() ? columns_in_a_sweep : a.cols();
    for (std::int64_t j = 0; j < a.cols(); j += step) {
      const std::int64_t end = std::min(j + step, a.cols());
      use(a.slice_columns(j, end), x.slice(j, end));
    }
    return;
  }
  const SparseOperator<T>& sparse = *as_sparse(matrix);
  if (sparse.coupling) sparse.coupling->start(DenseView(x));
  sparse.visit([&](const auto& a) { use(a, x); });
  if (sparse.coupling) use(std::as_const(sparse.coupling->matrix), sparse.coupling->ghosts());
}

}  // namespace

template <class T>
RowSums<T>::RowSums(const LinearOperator<T>& matrix) : matrix_(matrix) {
  reserve();
}

// An update may put a function in the place of a dense matrix.
template <class T>
void RowSums<T>::reserve() {
  const auto provide = [&](Array<T>& vector, bool is_needed) {
    if (is_needed && vector.empty()) vector = uninitialized<T>(matrix_.device(), matrix_.rows());
  };
  provide(low_, as_dense(matrix_) != nullptr ||
                    (has_entries(matrix_) && matrix_.weft_state().blocks.is_split()));
  provide(probe_, !has_entries(matrix_));
  provide(image_, !has_entries(matrix_));
}

template <class T>
void RowSums<T>::magnitudes(View<const T> x, View<T> y) {
  reserve();
  VectorSteps<T>::clear(DenseView(y));
  if (has_entries(matrix_)) {
    return for_each_part(matrix_, x, [&](const auto& a, View<const T> part) {
      parallel_for(y.size(), add_magnitudes, a, part, y);
    });
  }
  Operator<T>& function = matrix_.weft_state();
  for (std::uint32_t salt = 1; salt <= probe_count; ++salt) {
    parallel_for(y.size(), randomize_signs, function.blocks.first(), salt, x, probe_);
    function.apply(DenseView(probe_.view()), DenseView(image_.view()));
    parallel_for(y.size(), add_magnitude, read_only(image_), y);
  }
}

template <class T>
void RowSums<T>::subtract_precisely(View<const T> x, View<T> r) {
  if (!low_.empty()) VectorSteps<T>::clear(DenseView(low_.view()));
  for_each_part(matrix_, x, [&](const auto& a, View<const T> part) {
    parallel_for(r.size(), subtract_row, a, part, r, low_);
  });
  if (!low_.empty()) VectorSteps<T>::combine(1, low_, 1, r);
}

#define INSTANTIATE(T) template class RowSums<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
