#include "solvers/row_balance.hpp"

#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

// With this excess in every row, Jacobi's method needs at most about a hundred steps of CG.
constexpr float dominant_excess = 0.01F;
constexpr int sum_roundings = 16;
// Values that were written with few digits leave this much of a sum that should be 0.
constexpr float printing_error = 1e-5F;

constexpr void add_entries(auto a, auto row, auto& sum, auto& size) {
  for (auto k : a.row(row)) {
    sum += a.values()[k];
    size += abs(real(a.values()[k])) + abs(imag(a.values()[k]));
  }
}

// Yields what `balance_of` names.
constexpr auto balance_row = [](auto row, auto a, auto coupling, auto is_anchored) {
  using T = scalar_t<decltype(a.values())>;
  using R = RealOf<T>;
  auto sum = var(row, T());
  auto size = var(row, R());
  add_entries(a, row, sum, size);
  when(row < coupling.rows(), [&] { add_entries(coupling, row, sum, size); });
  const auto diagonal = element_or_zero(a, row, row);
  const auto diagonal_size = abs(real(diagonal)) + abs(imag(diagonal));
  const auto is_free = size > diagonal_size;
  const auto signed_sum = select(real(diagonal) < 0, -real(sum), real(sum));
  const auto magnitude = abs(real(sum)) + abs(imag(sum));
  const auto holds = magnitude > sum_roundings * numeric_limits<R>::epsilon() * size;
  is_anchored[row] = holds;
  return std::array{cast<R>(is_free),
                    select(is_free, magnitude / size, R()),
                    cast<R>(is_free & (signed_sum > dominant_excess * size)),
                    select(is_free, signed_sum + printing_error * size, R()),
                    cast<R>(holds),
                    select(is_free, 1 - diagonal_size / size, R())};
};

}  // namespace

template <class T>
RowBalance balance_of(const SparseOperator<T>& matrix) {
  RowBalance balance{.is_anchored = uninitialized<bool>(matrix.device, matrix.rows)};
  const Csr<T> no_coupling =
      with_pattern<T>(matrix.device, make_pattern(0, 0, zeros<std::int32_t>(matrix.device, 1),
                                                  uninitialized<std::int32_t>(matrix.device, 0)));
  const auto own = matrix.visit([&](const auto& a) {
    return parallel_reduce(a.rows(), plus, std::array<RealOf<T>, 6>(), balance_row, a,
                           matrix.coupling ? std::as_const(matrix.coupling->matrix) : no_coupling,
                           balance.is_anchored);
  });
  std::array<double, 6> all{};
  std::ranges::copy(own, all.begin());
  matrix.ranks().sum(all);
  const auto [free_rows, excess, dominant, total, anchors, beside] = all;
  balance.share_beside_diagonal = free_rows > 0 ? beside / free_rows : 0;
  balance.mean_excess = free_rows > 0 ? excess / free_rows : 1;
  balance.dominant_share = free_rows > 0 ? dominant / free_rows : 1;
  balance.is_surely_indefinite = total < 0;
  balance.has_anchor = anchors > 0;
  return balance;
}

#define INSTANTIATE(T) template RowBalance balance_of(const SparseOperator<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
