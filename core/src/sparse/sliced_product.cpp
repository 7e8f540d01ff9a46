#include "sparse/sliced_product.hpp"

#include <array>

#include "parallel/spans.hpp"
#include "sparse/slices.hpp"

namespace weft::detail {
namespace {

// A work item keeps a sum for each of so many columns in registers.
constexpr int diagonal_columns = 8;

/// Where a row is in a step, counted over all slices.
constexpr auto sliced_place(auto row, auto step) {
  return cast<std::int64_t>(step) * slice_rows + (row & (slice_rows - 1));
}

constexpr auto arrange_by_diagonal = [](auto row, auto pattern, auto values, auto diagonals,
                                        auto sliced) {
  auto k = var(pattern.row_offsets()[row]);
  const auto last = pattern.row_offsets()[row + 1];
  for (auto step : range(0, diagonals.size())) {
    const auto stored = k < last && [&] { return pattern.columns()[k] == row + diagonals[step]; };
    sliced[sliced_place(row, (row >> slice_shift) * diagonals.size() + step)] =
        select(stored, [&] { return var(values[k]); }, 0);
    k += stored;
  }
};

constexpr auto arrange_by_offset = [](auto row, auto pattern, auto values, auto first_steps,
                                      auto lowest_columns, auto sliced, auto pairs) {
  const auto slice = row >> slice_shift;
  auto k = cast<std::int64_t>(pattern.row_offsets()[row]);
  const auto last = pattern.row_offsets()[row + 1];
  for (auto step : range(first_steps[slice], first_steps[slice + 1], 2)) {
    auto pair = var(row, 0U);
    for (int half = 0; half < 2; ++half) {
      const auto place = sliced_place(row, step + half);
      when(k < last, [&] {
        sliced[place] = values[k];
        pair |= cast<std::uint32_t>(pattern.columns()[k] - lowest_columns[slice]) << 16 * half;
      }).otherwise([&] { sliced[place] = 0; });
      k += 1;
    }
    pairs[sliced_place(row, step >> 1)] = pair;
  }
};

// Padding is a zero times some element of x. That adds nothing, or else makes a NaN, and then the
// row is done again without it. `x(i)` is element i of the column.
constexpr auto without_padding(auto sum, auto row, auto pattern, auto values, auto x) {
  when(isnan(real(sum)) | isnan(imag(sum)), [&] {
    sum = 0;
    for (auto k : pattern.row(row)) sum += values[k] * x(pattern.columns()[k]);
  });
  return sum;
}

/// Sums a row with `width` columns from `first_column` on, for one load of each value. Neighbouring
/// rows read neighbouring elements of X, so it needs no packing.
template <int width>
constexpr void sum_diagonals(auto row, auto first_column, auto pattern, auto values, auto diagonals,
                             auto sliced, auto x, auto to) {
  const auto first = sliced_place(row, (row >> slice_shift) * diagonals.size());
  const auto last_row = cast<std::uint32_t>(pattern.cols() - 1);
  // Beyond the last column it reads that again, which costs less than a branch for each load.
  const auto column = [&](int j) {
    return j == 0 ? var(first_column) : weft::min(first_column + j, x.cols() - 1);
  };
  std::array<decltype(to.alpha), width> sums{};
  for (auto step : range(0, cast<std::int32_t>(diagonals.size()))) {
    const auto value = sliced[first + step * slice_rows];
    // One before the first row of X wraps around, and so is held back too.
    const auto i =
        weft::min(cast<std::uint32_t>(row) + cast<std::uint32_t>(diagonals[step]), last_row);
    for (int j = 0; j < width; ++j) sums[j] += value * x(i, column(j));
  }
  for (int j = 0; j < width; ++j) {
    when(first_column + j < x.cols(), [&] {
      const auto sum =
          without_padding(sums[j], row, pattern, values, [&](auto i) { return x(i, column(j)); });
      store_sum(to, row, column(j), sum);
    });
  }
}

constexpr auto product_by_diagonal = [](auto row, auto pattern, auto values, auto diagonals,
                                        auto sliced, auto x, auto to) {
  sum_diagonals<1>(row, var(row, std::int64_t{0}), pattern, values, diagonals, sliced, x, to);
};

// Further columns find the values in the cache.
constexpr auto block_by_diagonal = [](auto row, auto pattern, auto values, auto diagonals,
                                      auto sliced, auto x, auto to) {
  for (auto first_column : range(0, x.cols(), diagonal_columns)) {
    sum_diagonals<diagonal_columns>(row, first_column, pattern, values, diagonals, sliced, x, to);
  }
};

constexpr auto product_by_offset = [](auto item, auto pattern, auto values, auto first_steps,
                                      auto lowest_columns, auto sliced, auto pairs, auto x,
                                      auto to) {
  const auto row = packed_row(x, item);
  const auto j = packed_column(x, item);
  const auto element = [&](auto i) { return packed_element(x, i, j); };
  const auto slice = row >> slice_shift;
  const auto lowest = cast<std::uint32_t>(lowest_columns[slice]);
  auto sum = decltype(to.alpha)();
  for (auto double_step : range(first_steps[slice] >> 1, first_steps[slice + 1] >> 1)) {
    const auto pair = pairs[sliced_place(row, double_step)];
    const auto place = sliced_place(row, 2 * double_step);
    sum += sliced[place] * element(lowest + (pair & 0xffffU));
    sum += sliced[place + slice_rows] * element(lowest + (pair >> 16));
  }
  when(j < x.count,
       [&] { store_sum(to, row, j, without_padding(sum, row, pattern, values, element)); });
};

}  // namespace

template <class T, class Index>
bool SlicedProduct<T, Index>::multiply(const CsrProduct<T, Index>& product, ValueUse use,
                                       GenericProduct<T, Index>& generic) {
  const Place place = product.place;
  if (product.transposed || product.conjugate || product.pattern.nnz() == 0) return false;
  if (use.version == 0 || !works_in_tiles(place.weft_state()->device)) return false;
  const Slices* slices = slices_of(place, product.pattern, sizeof(T));
  if (slices == nullptr) return false;

  if (use.is_worth_a_copy && use.version != tried_version_) {
    is_copied_ = copy_values(product, *slices);
    tried_version_ = use.version;
  }
  if (!is_copied_ || use.version != tried_version_) {
    generic.multiply_in_order(product);
  } else if (slices->by_diagonal()) {
    multiply_by_diagonal(product, *slices);
  } else {
    generic.for_packed_parts(product, [&](const auto& part, const auto& x) {
      parallel_for(place, part.y.rows() << x.shift, product_by_offset, part.pattern, part.values,
                   slices->first_steps, slices->lowest_columns, read_only(values_),
                   read_only(offset_pairs_), x, part.target());
    });
  }
  return true;
}

template <class T, class Index>
void SlicedProduct<T, Index>::multiply_by_diagonal(const CsrProduct<T, Index>& product,
                                                   const Slices& slices) const {
  const auto run = [&](auto kernel) {
    parallel_for(product.place, product.y.rows(), kernel, product.pattern, product.values,
                 slices.diagonals, read_only(values_), product.x, product.target());
  };
  if (product.x.cols() == 1) {
    run(product_by_diagonal);
  } else {
    run(block_by_diagonal);
  }
}

template <class T, class Index>
bool SlicedProduct<T, Index>::copy_values(const CsrProduct<T, Index>& product,
                                          const Slices& slices) {
  const Place place = product.place;
  if (values_.empty()) {
    try {
      auto pairs =
          uninitialized<std::uint32_t>(place, slices.by_diagonal() ? 0 : slices.values / 2);
      values_ = uninitialized<T>(place, slices.values);
      offset_pairs_ = std::move(pairs);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      return false;
    }
  }
  const std::int64_t rows = product.pattern.rows;
  if (slices.by_diagonal()) {
    parallel_for(place, rows, arrange_by_diagonal, product.pattern, product.values,
                 slices.diagonals, values_);
  } else {
    parallel_for(place, rows, arrange_by_offset, product.pattern, product.values,
                 slices.first_steps, slices.lowest_columns, values_, offset_pairs_);
  }
  return true;
}

#define INSTANTIATE(T, Index) template class SlicedProduct<T, Index>;
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
