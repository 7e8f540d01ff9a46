// A rank's triplets and those that it gets go through one Assembly, in which the coupling lies
// below the own block. Triplets that leave or are left out are parked in one last row, which is
// never summed.

#include "partitioned/partition_state.hpp"
#include "partitioned/row_block.hpp"
#include "sparse/pattern_tools.hpp"
#include "weft/partitioned/partitioned_matrix.hpp"
#include "weft/sparse/assembly.hpp"

namespace weft {
namespace detail {

struct PartitionedAssemblyState {
  Partition partition;
  std::int64_t triplets;
  Route route;
  SharedGhosts columns{};
  SharedPattern<std::int32_t> own{};
  SharedPattern<std::int32_t> coupling{};
  Array<std::int32_t> order{};
  Array<std::int32_t> starts{};
  std::optional<Halo> halo{};  // For the value type that was last used.
};

namespace {

constexpr auto sum_own_and_received = [](auto entry, auto starts, auto order, auto own,
                                         auto received, auto values) {
  const auto triplet = [&](auto k) {
    return select(
        order[k] < own.size(), [&] { return var(own[order[k]]); },
        [&] { return var(received[order[k] - own.size()]); });
  };
  auto sum = var(triplet(starts[entry]));
  for (auto k : range(starts[entry] + 1, starts[entry + 1])) sum += triplet(k);
  values[entry] = sum;
};

/// Sends the positions of other ranks' triplets to them, and appends those that arrive.
Route exchange_positions(const Blocks& blocks, std::vector<std::int64_t>& rows,
                         std::vector<std::int64_t>& cols) {
  std::vector<std::int32_t> leaving;
  // With more the caller refuses them, but the other ranks wait for this exchange.
  const auto count = static_cast<std::int32_t>(std::min<std::size_t>(rows.size(), INT32_MAX));
  for (std::int32_t k = 0; k < count; ++k) {
    if (rows[k] != left_out && !blocks.owns(rows[k])) leaving.push_back(k);
  }
  const Communicator& communicator = blocks.communicator();
  auto sources =
      by_rank(communicator, leaving, [&](std::int32_t k) { return blocks.owner(rows[k]); });
  Parcels<std::array<std::int64_t, 2>> positions{{}, sources.legs};
  for (const std::int32_t k : sources.items) positions.items.push_back({rows[k], cols[k]});
  positions = deliver(communicator, std::move(positions));
  for (const auto [row, column] : positions.items) {
    rows.push_back(row);
    cols.push_back(column);
  }
  return {communicator, std::move(sources.items), std::move(sources.legs),
          std::move(positions.legs)};
}

}  // namespace
}  // namespace detail

void PartitionedAssembly::analyse(Device device, const Partition& partition,
                                  std::vector<std::int64_t> rows, std::vector<std::int64_t> cols) {
  using namespace detail;
  const Ownership& ownership = ownership_of(partition);
  const Blocks& blocks = ownership.blocks();
  const std::int64_t n = blocks.size();
  const std::int64_t triplets = std::ssize(rows);
  require_same_size("PartitionedAssembly", triplets, std::ssize(cols));
  for (std::int64_t k = 0; k < triplets; ++k) {
    if (rows[k] == left_out || cols[k] == left_out) rows[k] = cols[k] = left_out;
  }
  ownership.renumber("PartitionedAssembly", "row", rows, true);
  ownership.renumber("PartitionedAssembly", "column", cols, true);
  PartitionedAssemblyState state{partition, triplets, exchange_positions(blocks, rows, cols)};
  if (2 * n + 1 >= INT32_MAX || rows.size() > INT32_MAX) {
    throw Error(ErrorCode::overflow,
                "PartitionedAssembly: " + std::to_string(n) + " rows and " +
                    std::to_string(rows.size()) +
                    " triplets overflow one rank's 32-bit indices: use more ranks");
  }

  std::vector<std::int64_t> foreign;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (blocks.owns(rows[k]) && !blocks.owns(cols[k])) foreign.push_back(cols[k]);
  }
  state.columns = make_ghosts(blocks, std::move(foreign));
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const bool stays = blocks.owns(rows[k]);
    const std::int64_t column = stays ? state.columns->local_of(cols[k]) : 0;
    const std::int64_t shift = column < n ? 0 : n;
    rows[k] = stays ? rows[k] - blocks.first() + shift : 2 * n;
    cols[k] = column - shift;
  }
  auto [pattern, order, starts] =
      Assembly<>(device, 2 * n + 1, state.columns->local_size() + 1, rows, cols).weft_tables();
  state.own = rows_between(*pattern, 0, n, n);
  state.coupling = rows_between(*pattern, n, 2 * n, state.columns->size());
  state.order = std::move(order);
  state.starts = std::move(starts);
  state_ = std::make_shared<PartitionedAssemblyState>(std::move(state));
}

std::int64_t PartitionedAssembly::triplets() const { return state_->triplets; }

template <class T>
PartitionedMatrix<T> PartitionedAssembly::make_matrix(View<const T> values) const {
  using namespace detail;
  const PartitionedAssemblyState& state = *state_;
  return made_together(state.partition.communicator(), [&] {
    const Device device = state.order.device();
    SplitMatrix<T> parts(with_pattern<T>(device, state.own), state.columns->owners, state.columns,
                         with_pattern<T>(device, state.coupling));
    const std::int64_t nnz = parts.view().total_nnz();
    PartitionedMatrix<T> made(state.partition, std::move(parts), nnz);
    refill(made, values);
    return made;
  });
}

template <class T>
void PartitionedAssembly::refill(PartitionedMatrix<T>& target,
                                 std::type_identity_t<View<const T>> values) const {
  using namespace detail;
  PartitionedAssemblyState& state = *state_;
  guarded(state.partition.communicator(), [&] {
    auto& [own, coupling] = target.weft_parts();
    const Device device = state.order.device();
    require_pattern(device, "refill", "the matrix", *own.weft_pattern(), *state.own);
    if (coupling ? coupling->columns != state.columns : state.columns->owners.is_split()) {
      refuse_call("refill", "another assembly made this matrix");
    }
    if (values.size() != state.triplets) {
      refuse_call("PartitionedAssembly", "this rank has " + std::to_string(state.triplets) +
                                             " triplets but " + std::to_string(values.size()) +
                                             " values");
    }
    if (views_overlap(values, own.values())) {
      refuse_call("refill", "the triplets' values overlap the matrix: give them their own array");
    }
    Halo& halo = state.halo && state.halo->element_bytes() == sizeof(T)
                     ? *state.halo
                     : state.halo.emplace(state.route, device, sizeof(T));
    halo.start(region_of(values));
    halo.finish();
    const auto sum = [&](std::int64_t first, Csr<T>& part) {
      parallel_for(part.nnz(), sum_own_and_received,
                   read_only(state.starts).slice(first, first + part.nnz() + 1),
                   read_only(state.order), values, elements_of<const T>(halo.received()),
                   part.values());
    };
    sum(0, own);
    if (coupling) sum(own.nnz(), coupling->matrix);
  });
}

#define INSTANTIATE(T)                                                                          \
  template WEFT_API PartitionedMatrix<T> PartitionedAssembly::make_matrix(View<const T>) const; \
  template WEFT_API void PartitionedAssembly::refill(PartitionedMatrix<T>&, View<const T>) const;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
