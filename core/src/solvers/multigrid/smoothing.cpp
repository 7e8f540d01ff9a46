// Of a matrix that is not Hermitian, only what a_ij and a_ji have in common smooths the
// prolongator: the diffusion, without the convection. Where convection dominates P is then nearly
// T, which keeps the coarse matrices upwind.

#include "solvers/multigrid/smoothing.hpp"

#include "solvers/vector_steps.hpp"
#include "sparse/pattern_tools.hpp"
#include "weft/parallel/parallel_reduce.hpp"
#include "weft/sparse/filter.hpp"

namespace weft::detail {
namespace {

// A row that is this many times as long as the mean is left unsmoothed. It would join all the
// aggregates that it touches, and so fill the coarse matrix.
constexpr std::int64_t longest_smoothed_row = 8;
// An entry that is this many times its mirror image is all convection.
constexpr int most_diffusive_ratio = 3;
// An entry of P below this share of its row's largest adds more to the coarse matrix than it helps.
constexpr float least_kept_share = 0.1F;
constexpr std::int32_t no_aggregate = INT32_MAX;

// Yields 1 where the row of I − ω D⁻¹ A is mostly zeros.
constexpr auto damp_row = [](auto row, auto a, auto longest, auto omega, auto d, auto factors) {
  const auto length = a.row_offsets()[row + 1] - a.row_offsets()[row];
  const auto factor = select(length > longest, 0, -omega * d[row]);
  factors[row] = factor;
  return cast<int>((factor == 0) & (length > 1));
};

constexpr auto jacobi_entry = [](auto k, auto row, auto pattern, auto a, auto factors,
                                 auto values) {
  values[k] = factors[row] * a[k] + select(pattern.columns()[k] == row, 1, 0);
};

/// The smaller of an entry and its mirror image. It is 0 where they differ much, or that is another
/// rank's.
constexpr auto common_part(auto a, auto row, auto k) {
  const auto own = var(a.values()[k]);
  auto mirrored = var(row, scalar_t<decltype(a.values())>());
  when(a.columns()[k] < a.rows(), [&] { mirrored = mirrored_element(a, row, k); });
  const auto are_alike =
      most_diffusive_ratio * real(own * conj(mirrored)) > weft::max(norm(own), norm(mirrored));
  return select(are_alike, select(norm(own) < norm(mirrored), own, mirrored), 0);
}

// A row of F, whose pattern is a part of A's. What the filter takes out moves to the diagonal in
// such a way that F b = A b for the near-null vector b:
//
//   f_ii = a_ii + Σ (a_ij − f_ij) b_j / b_i.
constexpr auto filter_row = [](auto row, auto a, auto factors, auto is_hermitian, auto mode,
                               auto f) {
  auto lumped = var(row, scalar_t<decltype(a.values())>());
  auto next = var(f.row_offsets()[row]);
  auto diagonal = var(row, -1);
  const auto last = f.row_offsets()[row + 1] - 1;
  when((next <= last) & (factors[row] != 0), [&] {
    for (auto k : a.row(row)) {
      const auto column = a.columns()[k];
      const auto place = weft::min(next, last);
      const auto is_kept = f.columns()[place] == column;
      auto kept = select(is_kept, a.values()[k], 0);
      when(!is_hermitian, [&] { kept = select(is_kept, common_part(a, row, k), 0); });
      lumped += (a.values()[k] - kept) * mode[column];
      when(next <= last, [&] { f.values()[place] = kept; });
      diagonal = select(is_kept & (column == row), next, diagonal);
      next += is_kept;
    }
    when(diagonal >= 0, [&] { f.values()[diagonal] += lumped * inverse_or_zero(var(mode[row])); });
  });
};

constexpr auto aggregate_of_row = [](auto i, auto tentative, auto aggregates) {
  aggregates[i] = no_aggregate;
  for (auto k : tentative.row(i)) aggregates[i] = tentative.columns()[k];
};

/// Calls `visit(aggregate, sum)` for those that a row of P has, in order, with the sum of `term(k)`
/// over F's entries in that aggregate. They are few, and a pass for each has no branch to
/// mispredict.
constexpr void for_each_aggregate(auto row, auto f, auto factors, auto aggregates, auto zero,
                                  auto term, auto visit) {
  const auto first = var(f.row_offsets()[row]);
  const auto entries = range(first, select(factors[row] == 0, first, f.row_offsets()[row + 1]));
  auto next = var(aggregates[row]);
  for (auto k : entries) next = weft::min(next, aggregates[f.columns()[k]]);
  while_loop([&] { return next != no_aggregate; },
             [&] {
               const auto now = next;
               auto sum = var(row, zero);
               // As unsigned numbers, those up to `now` are the farthest after it.
               const auto after = cast<std::uint32_t>(now) + 1U;
               auto gap = cast<std::uint32_t>(no_aggregate) - after;
               for (auto k : entries) {
                 const auto other = var(aggregates[f.columns()[k]]);
                 sum += term(k, other == now);
                 gap = weft::min(gap, cast<std::uint32_t>(other) - after);
               }
               visit(now, sum);
               next = cast<std::int32_t>(after + gap);
             });
}

constexpr auto count_aggregates = [](auto row, auto f, auto factors, auto aggregates, auto counts) {
  auto count = var(row, 0);
  for_each_aggregate(
      row, f, factors, aggregates, 0, [](auto /*k*/, auto /*is_in*/) { return 0; },
      [&](auto /*aggregate*/, auto /*sum*/) { count += 1; });
  counts[row] = count;
};

constexpr auto size_of_entry(auto value) { return abs(real(value)) + abs(imag(value)); }

// Sets small entries to 0, and shares them out among the others so that the row's sum stays.
constexpr void truncate_row(auto entries, auto least, auto values) {
  auto dropped = var(least, scalar_t<decltype(values)>());
  auto kept = var(least, scalar_t<decltype(least)>());
  for (auto k : entries) {
    const auto size = size_of_entry(var(values[k]));
    dropped += select(size < least, values[k], 0);
    kept += select(size < least, 0, size);
  }
  for (auto k : entries) {
    const auto size = size_of_entry(var(values[k]));
    values[k] = select(size < least, 0, values[k] + dropped * (size / kept));
  }
}

// Yields 1 where it leaves zeros.
constexpr auto smooth_row = [](auto row, auto f, auto factors, auto aggregates, auto mode,
                               auto offsets, auto columns, auto values) {
  using R = scalar_t<decltype(mode)>;
  auto at = var(offsets[row]);
  auto largest = var(row, R());
  auto smallest = var(row, numeric_limits<R>::max());
  for_each_aggregate(
      row, f, factors, aggregates, scalar_t<decltype(values)>(),
      [&](auto k, auto is_in) { return f.values()[k] * (mode[f.columns()[k]] * cast<R>(is_in)); },
      [&](auto aggregate, auto sum) {
        const auto value = factors[row] * sum + mode[row] * cast<R>(aggregate == aggregates[row]);
        columns[at] = aggregate;
        values[at] = value;
        at += 1;
        largest = weft::max(largest, size_of_entry(value));
        smallest = weft::min(smallest, size_of_entry(value));
      });
  const auto least = least_kept_share * largest;
  when(smallest < least, [&] { truncate_row(range(offsets[row], at), least, values); });
  return cast<int>(smallest < least);
};

}  // namespace

template <class T>
ProlongatorSmoother<T>::ProlongatorSmoother(const RowBlock<T>& a, View<const T> inverse_diagonal,
                                            double largest)
    : a_(a), factors_(uninitialized<T>(a.local.device(), a.local.rows())) {
  const std::int64_t longest = longest_smoothed_row * (a.total_nnz() / a.rows.total() + 1);
  skips_rows_ =
      parallel_reduce(a.local.rows(), maximum, 0, damp_row, a.local, longest,
                      static_cast<RealOf<T>>(4 / (3 * largest)), inverse_diagonal, factors_) != 0;
}

template <class T>
RowBlock<T> ProlongatorSmoother<T>::smoothed(const RowBlock<T>& tentative) const {
  Csr<T> step = with_pattern<T>(a_.local.device(), a_.local.weft_pattern());
  for_each_entry(step.device(), *step.weft_pattern(), jacobi_entry, a_.local.values(), factors_,
                 step.values());
  return product(a_.with(skips_rows_ ? drop_small(step) : std::move(step)), tentative);
}

template <class T>
RowBlock<T> ProlongatorSmoother<T>::smoothed_sparingly(const RowBlock<T>& tentative,
                                                       const StrongGraph& strong,
                                                       View<const RealOf<T>> mode,
                                                       bool is_hermitian) const {
  const Device device = a_.local.device();
  const std::int64_t n = a_.local.rows();
  const Array<RealOf<T>> whole_mode = a_.columns->appended_to(mode);
  const bool filters = !is_hermitian || strong.pattern->nnz() < a_.local.nnz();
  Csr<T> filtered = filters ? with_pattern<T>(device, strong.pattern) : sharing_values(a_.local);
  if (filters) parallel_for(n, filter_row, a_.local, factors_, is_hermitian, whole_mode, filtered);

  const RowBlock<T> t = rows_for(a_, tentative);
  auto aggregates = uninitialized<std::int32_t>(device, t.local.rows());
  parallel_for(aggregates.size(), aggregate_of_row, *t.local.weft_pattern(), aggregates);
  auto offsets = uninitialized<std::int32_t>(device, n + 1);
  parallel_for(n, count_aggregates, *strong.pattern, factors_, read_only(aggregates), offsets);
  auto columns = uninitialized<std::int32_t>(device, counts_to_offsets(device, offsets.view()));
  auto values = uninitialized<T>(device, columns.size());
  const bool has_zeros =
      parallel_reduce(n, maximum, 0, smooth_row, std::as_const(filtered), factors_,
                      read_only(aggregates), whole_mode, read_only(offsets), columns, values) != 0;
  Csr<T> p(make_pattern(n, t.local.cols(), std::move(offsets), std::move(columns)),
           std::move(values));
  return {has_zeros ? drop_small(p) : std::move(p), a_.rows, t.columns};
}

#define INSTANTIATE(T) template class ProlongatorSmoother<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
