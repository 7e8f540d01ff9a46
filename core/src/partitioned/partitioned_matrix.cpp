#include "weft/partitioned/partitioned_matrix.hpp"

#include "dense/operands.hpp"
#include "partitioned/partition_state.hpp"
#include "partitioned/split_matrix.hpp"
#include "sparse/host_csr.hpp"
#include "sparse/shape.hpp"

namespace weft {
namespace detail {
namespace {

/// The own block and the coupling of rows whose columns are numbers, in any order.
template <class T>
std::array<HostCsr<T, std::int32_t>, 2> own_and_coupling(HostCsr<T, std::int64_t> rows,
                                                         const Ghosts& ghosts) {
  const std::int64_t n = rows.rows;
  require_indices_fit<std::int32_t>(n, n, std::ssize(rows.values));
  std::array<HostCsr<T, std::int32_t>, 2> parts{{{n, n, {0}}, {n, ghosts.size(), {0}}}};
  parts[0].columns.reserve(rows.columns.size());
  parts[0].values.reserve(rows.values.size());
  std::vector<std::pair<std::int32_t, T>> entries;
  for (std::int64_t row = 0; row < n; ++row) {
    entries.clear();
    for (auto k = rows.row_offsets[row]; k < rows.row_offsets[row + 1]; ++k) {
      entries.emplace_back(ghosts.local_of(rows.columns[k]), rows.values[k]);
    }
    std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [column, value] : entries) {
      auto& part = parts[column >= n];
      part.columns.push_back(static_cast<std::int32_t>(column >= n ? column - n : column));
      part.values.push_back(value);
    }
    for (auto& part : parts) {
      part.row_offsets.push_back(static_cast<std::int32_t>(part.values.size()));
    }
  }
  return parts;
}

/// Collective: each rank's rows of rank 0's matrix.
template <class T>
HostCsr<T, std::int64_t> dealt_rows(const Ownership& ownership, HostCsr<T, std::int32_t> whole) {
  const Communicator& communicator = ownership.blocks().communicator();
  const Parcels<std::int64_t> owned = ownership.all_owned();
  Parcels<std::int64_t> lengths{{}, owned.legs};
  Parcels<std::int32_t> columns;
  Parcels<T> values;
  columns.items.reserve(whole.columns.size());
  values.items.reserve(whole.values.size());
  auto row = owned.items.begin();
  for (const Leg& leg : owned.legs) {
    const std::int64_t before = std::ssize(values.items);
    for (const auto end = row + leg.count; row != end; ++row) {
      lengths.items.push_back(whole.row_offsets[*row + 1] - whole.row_offsets[*row]);
      for (auto k = whole.row_offsets[*row]; k < whole.row_offsets[*row + 1]; ++k) {
        columns.items.push_back(whole.columns[k]);
        values.items.push_back(whole.values[k]);
      }
    }
    if (const std::int64_t count = std::ssize(values.items) - before; count > 0) {
      values.legs.push_back({leg.rank, count});
    }
  }
  whole = {};
  columns.legs = values.legs;

  HostCsr<T, std::int64_t> rows{ownership.blocks().size(), ownership.blocks().total(), {0}};
  for (const std::int64_t length : deliver(communicator, std::move(lengths)).items) {
    rows.row_offsets.push_back(rows.row_offsets.back() + length);
  }
  rows.values = deliver(communicator, std::move(values)).items;
  const auto narrow = deliver(communicator, std::move(columns)).items;
  rows.columns.assign(narrow.begin(), narrow.end());
  return rows;
}

/// Collective: from rank 0's matrix, whose columns ascend in each row.
template <class T>
PartitionedMatrix<T> distributed(const Partition& partition, HostCsr<T> whole) {
  const std::int64_t n = partition.global_size();
  if (partition.communicator().rank() == 0 && (whole.rows != n || whole.cols != n)) {
    refuse_call("distribute", "the matrix is " + shape_text(whole.rows, whole.cols) +
                                  ", but the partition has " + std::to_string(n) + " indices");
  }
  return PartitionedMatrix<T>::weft_from_rows(
      partition, dealt_rows(ownership_of(partition), std::move(whole)));
}

}  // namespace
}  // namespace detail

template <class T>
PartitionedMatrix<T>::PartitionedMatrix(const Partition& partition, detail::SplitMatrix<T> parts,
                                        std::int64_t global_nnz)
    : partition_(partition),
      parts_(std::make_unique<detail::SplitMatrix<T>>(std::move(parts))),
      global_nnz_(global_nnz) {}

template <class T>
PartitionedMatrix<T>::PartitionedMatrix(PartitionedMatrix&&) noexcept = default;
template <class T>
PartitionedMatrix<T>& PartitionedMatrix<T>::operator=(PartitionedMatrix&&) noexcept = default;
template <class T>
PartitionedMatrix<T>::~PartitionedMatrix() = default;

template <class T>
detail::SplitMatrix<T>& PartitionedMatrix<T>::weft_parts() const {
  if (!parts_) detail::refuse_call("PartitionedMatrix", "it was moved from");
  return *parts_;
}

template <class T>
const Csr<T>& PartitionedMatrix<T>::own_block() const& {
  return weft_parts().own;
}

template <class T>
PartitionedMatrix<T> PartitionedMatrix<T>::clone() const {
  const auto& [own, coupling] = weft_parts();
  return {partition_, {own.clone(), coupling ? coupling->clone() : nullptr}, global_nnz_};
}

template <class T>
PartitionedMatrix<T> PartitionedMatrix<T>::weft_from_rows(const Partition& partition,
                                                          HostCsr<T, std::int64_t> rows) {
  using namespace detail;
  const Ownership& ownership = ownership_of(partition);
  const Blocks& blocks = ownership.blocks();
  ownership.renumber("PartitionedMatrix", "column", rows.columns);
  std::vector<std::int64_t> foreign;
  std::ranges::copy_if(rows.columns, std::back_inserter(foreign),
                       [&](std::int64_t number) { return !blocks.owns(number); });
  const SharedGhosts ghosts = make_ghosts(blocks, std::move(foreign));
  auto [own, coupling] = own_and_coupling(std::exchange(rows, {}), *ghosts);
  SplitMatrix<T> parts(upload({}, std::move(own)), blocks, ghosts, upload({}, std::move(coupling)));
  const std::int64_t nnz = parts.view().total_nnz();
  return {partition, std::move(parts), nnz};
}

// The two forms take the same collective steps, so the ranks need not agree on which they call.
template <class T>
PartitionedMatrix<T> PartitionedMatrix<T>::deal_out(const Partition& partition, HostCsr<T> whole) {
  return detail::made_together(partition.communicator(), [&] {
    if (partition.communicator().rank() != 0) return detail::distributed<T>(partition, {});
    if (!detail::check_host_csr("distribute", whole)) {
      whole = weft::to_host(weft::to_device(std::move(whole)));  // Sorts, and sums the repeats.
    }
    return detail::distributed(partition, std::move(whole));
  });
}

template <class T>
PartitionedMatrix<T> PartitionedMatrix<T>::distribute(const Partition& partition,
                                                      const Csr<T>& whole) {
  return detail::made_together(partition.communicator(), [&] {
    if (partition.communicator().rank() != 0) return detail::distributed<T>(partition, {});
    return detail::distributed(partition, weft::to_host(whole));
  });
}

template <class T>
void multiply(std::type_identity_t<T> alpha, const PartitionedMatrix<T>& matrix,
              std::type_identity_t<View<const T>> x, std::type_identity_t<T> beta,
              std::type_identity_t<View<T>> y) {
  detail::guarded(matrix.partition().communicator(), [&] {
    const std::int64_t n = matrix.partition().owned_size();
    if (x.size() != n || y.size() != n) {
      detail::refuse_call("multiply", "this rank owns " + std::to_string(n) + " rows, but x has " +
                                          std::to_string(x.size()) + " elements and y has " +
                                          std::to_string(y.size()));
    }
    detail::require_own_result(matrix.own_block().values(), x, y);
    matrix.weft_parts().view().multiply(alpha, DenseView(x), beta, DenseView(y));
  });
}

#define INSTANTIATE(T)                 \
  template class PartitionedMatrix<T>; \
  template void multiply<T>(T, const PartitionedMatrix<T>&, View<const T>, T, View<T>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
