// The tentative prolongator. The rows of the near-null space B that lie in an aggregate are
// factored as Q R. Q is that aggregate's block of T, and R its rows of the coarse near-null space.
// A single vector needs no factoring: its parts are the columns of T, one for each unknown of a
// node.

#include "solvers/multigrid/tentative.hpp"

#include <vector>

#include "dense/gram_schmidt.hpp"
#include "sparse/pattern_tools.hpp"

namespace weft::detail {
namespace {

constexpr auto node_of(auto i, auto block_size) {
  return cast<std::int32_t>(i) / cast<std::int32_t>(block_size);
}

constexpr auto count_members = [](auto i, auto block_size, auto groups, auto count, auto counts) {
  counts[i] = select(groups[node_of(i, block_size)] < 0, 0, count);
};

constexpr auto list_members = [](auto i, auto block_size, auto groups, auto width, auto offsets,
                                 auto columns) {
  const auto node = node_of(i, block_size);
  const auto count = offsets[i + 1] - offsets[i];
  const auto first = groups[node] * width + select(count < width, i - node * block_size, 0);
  for (auto j : range(0, count)) columns[offsets[i] + j] = first + j;
};

constexpr auto take_mode = [](auto i, auto mode, auto t) {
  for (auto k : t.row(i)) t.values()[k] = mode[i];
};

/// Q R in place, by modified Gram-Schmidt twice over, for one work item. `q(i, j)` and `r(k, j)`
/// are elements, and R starts as zeros. A column that those before it span becomes zeros.
constexpr void factor_in_place(auto rows, auto cols, auto q, auto r) {
  using Real = scalar_t<decltype(r(0, 0))>;
  const auto dot = [&](auto j, auto k) {
    auto sum = var(rows, Real());
    for (auto i : range(0, rows)) sum += q(i, j) * q(i, k);
    return sum;
  };
  const auto project_out_earlier = [&](auto j) {
    for (auto k : range(0, j)) {
      const auto part = dot(k, j);
      r(k, j) += part;
      for (auto i : range(0, rows)) q(i, j) -= part * q(i, k);
    }
  };
  for (auto j : range(0, cols)) {
    const auto given = sqrt(dot(j, j));
    project_out_earlier(j);
    project_out_earlier(j);
    const auto left = sqrt(dot(j, j));
    const auto is_new = is_independent<Real>(left, given);
    r(j, j) = select(is_new, left, 0);
    for (auto i : range(0, rows)) q(i, j) = select(is_new, q(i, j) / left, 0);
  }
}

// Tᵀ has a row for each mode of the aggregate, and each of those lists the aggregate's members.
constexpr auto factor_aggregate = [](auto aggregate, auto modes, auto transposed, auto coarse) {
  const auto first = aggregate * modes.cols();
  const auto offsets = transposed.row_offsets();
  const auto members = offsets[first + 1] - offsets[first];
  const auto member = [&](auto i) { return transposed.columns()[offsets[first] + i]; };
  const auto q = [&](auto i, auto j) -> auto& {
    return transposed.values()[offsets[first + j] + i];
  };
  const auto r = [&](auto k, auto j) -> auto& { return coarse(first + k, j); };
  for (auto j : range(0, modes.cols())) {
    for (auto i : range(0, members)) q(i, j) = modes(member(i), j);
  }
  factor_in_place(members, modes.cols(), q, r);
};

/// A rank's own rows, and then those of its ghosts.
template <class T>
Dense<T> with_ghost_rows(const Dense<T>& own, const Ghosts& ghosts) {
  Dense<T> all(ghosts.local_size(), own.cols(),
               uninitialized<T>(own.device(), ghosts.local_size() * own.cols()));
  for (std::int64_t j = 0; j < own.cols(); ++j) {
    copy(own.column(j), all.column(j).slice(0, own.rows()));
    ghosts.update(region_of(all.column(j)));
  }
  return all;
}

}  // namespace

template <class T>
RowBlock<T> membership(const Blocks& rows, std::int64_t block_size,
                       const Array<std::int32_t>& group_of_node, const Ghosts& groups,
                       std::int64_t width, bool is_by_unknown) {
  const Device device = group_of_node.device();
  const std::int64_t n = rows.size();
  const std::int64_t cols = groups.local_size() * width;
  require_indices_fit<std::int32_t>(n, cols, n * width);
  auto offsets = uninitialized<std::int32_t>(device, n + 1);
  parallel_for(n, count_members, block_size, group_of_node, is_by_unknown ? 1 : width, offsets);
  const std::int64_t nnz = counts_to_offsets(device, offsets.view());
  auto columns = uninitialized<std::int32_t>(device, nnz);
  parallel_for(n, list_members, block_size, group_of_node, width, read_only(offsets), columns);

  std::vector<std::int64_t> ghosts;
  for (const std::int64_t group : groups.numbers) {
    for (std::int64_t j = 0; j < width; ++j) ghosts.push_back(group * width + j);
  }
  return {{make_pattern(n, cols, std::move(offsets), std::move(columns)), full(device, nnz, T(1))},
          rows,
          make_ghosts(groups.owners.scaled(width), std::move(ghosts))};
}

// Transposing brings all the members of an aggregate to the rank that owns it.
template <class T>
TentativeFactors<T> tentative_factors(const Blocks& rows, const Aggregates& aggregates,
                                      const Dense<T>& modes, std::int64_t block_size) {
  if (modes.cols() == 1) {
    RowBlock<T> t =
        membership<T>(rows, block_size, aggregates.of_node, *aggregates.ghosts, block_size, true);
    parallel_for(rows.size(), take_mode, modes.column(0), t.local);
    const std::int64_t n = t.columns->owners.size();
    return {std::move(t), {n, 1, full(modes.device(), n, T(1))}, block_size};
  }
  RowBlock<T> by_aggregate = transposed(
      membership<T>(rows, block_size, aggregates.of_node, *aggregates.ghosts, modes.cols()));
  const Dense<T> fine_modes = with_ghost_rows(modes, *by_aggregate.columns);
  auto coarse_modes = Dense<T>::zeros(modes.device(), by_aggregate.rows.size(), modes.cols());
  parallel_for(aggregates.ghosts->owners.size(), factor_aggregate, fine_modes, by_aggregate.local,
               coarse_modes);
  return {transposed(by_aggregate), std::move(coarse_modes), modes.cols()};
}

#define INSTANTIATE(T)                                                                     \
  template RowBlock<T> membership(const Blocks&, std::int64_t, const Array<std::int32_t>&, \
                                  const Ghosts&, std::int64_t, bool);                      \
  template TentativeFactors<T> tentative_factors(const Blocks&, const Aggregates&,         \
                                                 const Dense<T>&, std::int64_t);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace weft::detail
