#include "solvers/fixed_rows.hpp"

#include "solvers/vector_steps.hpp"

namespace weft::detail {
namespace {

/// Most rows show at their first entry that they have one that is not 0.
constexpr auto has_entry_beside(auto a, auto row, auto column) {
  auto k = var(a.row_offsets()[row]);
  const auto end = a.row_offsets()[row + 1];
  const auto does_not_count = [&] { return (a.values()[k] == 0) | (a.columns()[k] == column); };
  while_loop([&] { return k < end && does_not_count; }, [&] { k += 1; });
  return k < end;
}

constexpr auto invert_if_fixed = [](auto row, auto a, auto inverse) {
  inverse[row] = 0;
  when(!has_entry_beside(a, row, row), [&] {
    const auto result = 1 / element_or_zero(a, row, row);
    when(is_finite(result), [&] { inverse[row] = result; });
  });
};

constexpr auto clear_if_coupled = [](auto row, auto coupling, auto inverse) {
  when(has_entry_beside(coupling, row, -1), [&] { inverse[row] = 0; });
};

}  // namespace

template <class T>
Array<T> invert_fixed_rows(const SparseOperator<T>& matrix) {
  auto inverse = uninitialized<T>(matrix.device, matrix.rows);
  matrix.visit([&](const auto& a) { parallel_for(a.rows(), invert_if_fixed, a, inverse); });
  if (matrix.coupling) {
    parallel_for(matrix.rows, clear_if_coupled, std::as_const(matrix.coupling->matrix), inverse);
  }
  return inverse;
}

#define INSTANTIATE(T) template Array<T> invert_fixed_rows(const SparseOperator<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
