#include "sparse/slices.hpp"

#include "kernel/grid.hpp"

namespace weft::detail {
namespace {

// One work item walks a whole row, so the rows must be many and short.
constexpr std::int64_t least_rows_for_a_unit = 64;
constexpr std::int64_t widest_slice = 256;

struct SliceSurvey {
  std::int64_t steps;
  std::int64_t longest;  // A row's length in the upper half, and its number in the lower.
  std::int32_t span;
  WEFT_FIELDS(steps, longest, span)
};

constexpr auto merge_surveys = [](auto a, auto b) {
  a.steps += b.steps;
  a.longest = weft::max(a.longest, b.longest);
  a.span = weft::max(a.span, b.span);
  return a;
};

constexpr auto survey_slice = [](auto slice, auto pattern, auto steps, auto lowest_columns) {
  auto survey = var(slice, SliceSurvey{});
  auto lowest = cast<std::int32_t>(pattern.cols() - 1);
  auto highest = var(slice, 0);
  for (auto row : range(slice * slice_rows, weft::min((slice + 1) * slice_rows, pattern.rows()))) {
    const auto first = pattern.row_offsets()[row];
    const auto last = pattern.row_offsets()[row + 1];
    survey.longest = weft::max(survey.longest, cast<std::int64_t>(last - first) << 32 | row);
    when(first < last, [&] {
      lowest = weft::min(lowest, cast<std::int32_t>(pattern.columns()[first]));
      highest = weft::max(highest, cast<std::int32_t>(pattern.columns()[last - 1]));
    });
  }
  steps[slice] = survey.steps = ((survey.longest >> 32) + 1) & -2;
  lowest_columns[slice] = lowest;
  survey.span = highest - lowest;
  return survey;
};

constexpr auto list_diagonal = [](auto k, auto pattern, auto row, auto diagonals) {
  diagonals[k] = pattern.columns()[pattern.row_offsets()[row] + k] - row;
};

constexpr auto leaves_diagonals = [](auto row, auto pattern, auto diagonals) {
  auto k = var(pattern.row_offsets()[row]);
  const auto last = pattern.row_offsets()[row + 1];
  for (auto step : range(0, diagonals.size())) {
    k += k < last && [&] { return pattern.columns()[k] == row + diagonals[step]; };
  }
  return cast<int>(k < last);
};

// Against CSR with 32-bit indices, so that a matrix gets the same slices with either kind.
template <class Index>
bool is_affordable(const Pattern<Index>& pattern, const Slices& slices, int value_bytes) {
  return slices.values * (value_bytes + (slices.by_diagonal() ? 0 : 2)) +
             8 * slices.first_steps.size() <=
         pattern.nnz() * (value_bytes + 4) + 4 * pattern.rows;
}

// Matrices of any type may share the pattern, and with it this choice.
template <class Index>
Slices choose_slices(Place place, const Pattern<Index>& pattern) {
  const std::int64_t rows = pattern.rows;
  if (rows < least_rows_for_a_unit * place.weft_state()->device.info.compute_units) {
    return {};
  }
  if (std::max(rows, pattern.cols) > INT32_MAX) return {};
  const std::int64_t count = divide_up(rows, slice_rows);
  auto steps = uninitialized<std::int32_t>(place, count + 1);
  auto lowest = uninitialized<std::int32_t>(place, count);
  const SliceSurvey survey = parallel_reduce(place, count, merge_surveys, SliceSurvey{},
                                             survey_slice, pattern, steps, lowest);
  const std::int64_t width = survey.longest >> 32;
  if (width > widest_slice) return {};

  // A stencil's longest row has all of its diagonals.
  Slices slices{count * width * slice_rows, uninitialized<std::int32_t>(place, width)};
  if (is_affordable(pattern, slices, sizeof(double))) {
    const View<std::int32_t> diagonals = slices.diagonals;
    parallel_for(place, width, list_diagonal, pattern, survey.longest & UINT32_MAX, diagonals);
    if (parallel_reduce(place, rows, maximum, 0, leaves_diagonals, pattern, diagonals) == 0) {
      return slices;
    }
  }
  slices = {survey.steps * slice_rows, {}, std::move(steps), std::move(lowest)};
  if (survey.span > UINT16_MAX || survey.steps > INT32_MAX ||
      !is_affordable(pattern, slices, sizeof(float)))
    return {};
  counts_to_offsets(place, slices.first_steps.view());
  return slices;
}

}  // namespace

template <class Index>
const Slices* slices_of(Place place, const Pattern<Index>& pattern, int value_bytes) {
  const Slices& slices = pattern.cache->get(&PatternCache<Index>::slices,
                                            [&] { return choose_slices(place, pattern); });
  return slices.values > 0 && is_affordable(pattern, slices, value_bytes) ? &slices : nullptr;
}

#define INSTANTIATE(Index) template const Slices* slices_of(Place, const Pattern<Index>&, int);
WEFT_EACH_INDEX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
