#include "solvers/preconditioners/band_substitution.hpp"

#include <bit>

#include "dense/instantiate.hpp"
#include "kernel/grid.hpp"
#include "parallel/spans.hpp"
#include "weft/parallel/parallel_reduce.hpp"

namespace weft::detail {
namespace {

constexpr std::int64_t widest_band = 128;
// The transfer matrices may be this many times as large as the factors.
constexpr std::int64_t most_transfer_growth = 2;

constexpr auto reach_of_row = [](auto row, auto f) {
  return weft::max(row - f.columns[f.offsets[row]], f.columns[f.offsets[row + 1] - 1] - row);
};

/// Substitutes through a chunk, from the last row up for U. The state lies at `ring`, with each
/// unknown at its step modulo the width. `store(row, value)` gets each of them.
constexpr void run_chunk(const auto& f, auto upper, const auto& chunks, auto chunk,
                         const auto& states, auto ring, auto right_side, auto store) {
  const auto n = f.diagonals.size();
  const auto mirrored = [&](auto i) { return select(upper, n - 1 - i, i); };
  const auto state = [&](auto step) { return ring + (step & (chunks.width - 1)); };
  for (auto step : range(chunk * chunks.length, weft::min((chunk + 1) * chunks.length, n))) {
    const auto row = mirrored(step);
    auto rest = right_side(row);
    for (auto k : range(select(upper, f.diagonals[row] + 1, f.offsets[row]),
                        select(upper, f.offsets[row + 1], f.diagonals[row]))) {
      rest -= f.values[k] * states[state(mirrored(f.columns[k]))];
    }
    when(upper, [&] { rest *= f.inverse_pivots[row]; });
    states[state(step)] = rest;
    store(row, rest);
  }
}

// Column j of a chunk's matrix is what becomes of the state e_j.
constexpr auto find_transfer = [](auto chunk, auto j, auto f, auto upper, auto chunks,
                                  auto transfers) {
  const auto ring = (chunk * chunks.width + j) * chunks.width;
  for (auto i : range(0, chunks.width)) transfers[ring + i] = select(i == j, 1, 0);
  run_chunk(
      f, upper, chunks, chunk, transfers, ring,
      [](auto row) { return var(row, scalar_t<decltype(transfers)>()); },
      [](auto /*row*/, auto /*value*/) {});
};

// State c is that before chunk c.
constexpr auto run_from_zero = [](auto chunk, auto f, auto upper, auto chunks, auto r,
                                  auto states) {
  const auto ring = (chunk + 1) * chunks.width;
  for (auto i : range(0, chunks.width)) states[ring + i] = 0;
  run_chunk(
      f, upper, chunks, chunk, states, ring, [&](auto row) { return var(r[row]); },
      [](auto /*row*/, auto /*value*/) {});
};

constexpr auto carry_states = [](auto group, auto chunks, auto transfers, auto states) {
  const auto width = chunks.width;
  for (auto chunk : range(1, chunks.count - 1)) {
    group.for_items([&](auto item) {
      for (auto i : range(item.lane(), width, group.size())) {
        auto sum = var(states[(chunk + 1) * width + i]);
        for (auto j : range(0, width)) {
          sum += transfers[(chunk * width + j) * width + i] * states[chunk * width + j];
        }
        states[(chunk + 1) * width + i] = sum;
      }
    });
  }
};

constexpr auto run_from_state = [](auto chunk, auto f, auto upper, auto chunks, auto r, auto states,
                                   auto z) {
  run_chunk(
      f, upper, chunks, chunk, states, chunk * chunks.width, [&](auto row) { return var(r[row]); },
      [&](auto row, auto value) { z[row] = value; });
};

}  // namespace

template <class T>
auto BandSubstitution<T>::of(const PackedFactors<T>& factors) -> std::optional<BandSubstitution> {
  const std::int64_t n = factors.diagonals.size();
  const std::int64_t reach = parallel_reduce(n, maximum, std::int64_t{1}, reach_of_row, factors);
  if (reach > widest_band) return {};
  const auto width = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(reach));
  // The two passes and the carry then take about as long as each other.
  const auto balanced = std::llround(std::sqrt(static_cast<double>(n) / 2));
  const std::int64_t affordable =
      width * width * n / (most_transfer_growth * factors.values.size());
  const std::int64_t length =
      divide_up(std::max<std::int64_t>({balanced, affordable, 1}), width) * width;
  return BandSubstitution(factors, {width, length, divide_up(n, length)});
}

template <class T>
BandSubstitution<T>::BandSubstitution(const PackedFactors<T>& factors, BandChunks chunks)
    : factors_(factors),
      chunks_(chunks),
      states_(uninitialized<T>(factors.values.device(), chunks.count * chunks.width)) {
  for (const bool upper : {false, true}) {
    transfers_[upper] = uninitialized<T>(states_.device(), states_.size() * chunks.width);
    parallel_for({chunks.count - 1, chunks.width}, find_transfer, factors, upper, chunks,
                 transfers_[upper]);
  }
}

template <class T>
void BandSubstitution<T>::solve(View<const T> r, View<T> z) {
  const std::int64_t items = group_items(z.device().weft_state(), widest_band);
  for (const bool upper : {false, true}) {
    const View<const T> right_side = upper ? z : r;
    parallel_for(chunks_.count - 1, run_from_zero, factors_, upper, chunks_, right_side, states_);
    launch(launch_config().group_count(1).group_size(items), carry_states, chunks_,
           read_only(transfers_[upper]), states_);
    parallel_for(chunks_.count, run_from_state, factors_, upper, chunks_, right_side, states_, z);
  }
}

#define INSTANTIATE(T) template class BandSubstitution<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
