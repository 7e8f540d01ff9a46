// Partitions by METIS (Karypis and Kumar, 1998), on rank 0.

#ifdef WEFT_HAVE_METIS
#include <metis.h>
#endif

#include "dense/instantiate.hpp"
#include "partitioned/metis_isolation.hpp"
#include "partitioned/partition_state.hpp"
#include "sparse/host_csr.hpp"
#include "sparse/shape.hpp"

namespace weft {
namespace detail {
namespace {

#ifdef WEFT_HAVE_METIS

/// Undirected and without loops. A node weighs as much as its rows cost in a product.
struct MetisGraph {
  std::vector<idx_t> offsets;
  std::vector<idx_t> neighbours;
  std::vector<idx_t> weights;
};

MetisGraph graph_of_nodes(const std::vector<std::int32_t>& row_offsets,
                          const std::vector<std::int32_t>& columns, std::int64_t rows, int block) {
  const std::int64_t nodes = rows / block;
  if (2 * std::ssize(columns) + rows > std::numeric_limits<idx_t>::max()) {
    throw Error(ErrorCode::overflow, "metis: the matrix has too many entries for this METIS");
  }
  const auto for_each_edge = [&](auto visit) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (auto k = row_offsets[row]; k < row_offsets[row + 1]; ++k) {
        const auto from = static_cast<idx_t>(row / block);
        const idx_t to = columns[k] / block;
        if (from == to) continue;
        visit(from, to);
        visit(to, from);
      }
    }
  };
  std::vector<idx_t> ends(nodes + 1);
  for_each_edge([&](idx_t from, idx_t /*to*/) { ++ends[from + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<idx_t> listed(ends.back());
  for_each_edge([&](idx_t from, idx_t to) { listed[ends[from]++] = to; });

  MetisGraph graph{{0}};
  for (std::int64_t node = 0; node < nodes; ++node) {
    const auto first = listed.begin() + (node == 0 ? 0 : ends[node - 1]);
    const auto last = listed.begin() + ends[node];
    std::sort(first, last);
    graph.neighbours.insert(graph.neighbours.end(), first, std::unique(first, last));
    graph.offsets.push_back(static_cast<idx_t>(graph.neighbours.size()));
    graph.weights.push_back(block + row_offsets[(node + 1) * block] - row_offsets[node * block]);
  }
  return graph;
}

/// The part of each node.
std::vector<int> parts_by_metis(const std::vector<std::int32_t>& row_offsets,
                                const std::vector<std::int32_t>& columns, std::int64_t rows,
                                int block, idx_t count) {
  MetisGraph graph = graph_of_nodes(row_offsets, columns, rows, block);
  auto nodes = static_cast<idx_t>(graph.weights.size());
  std::vector<idx_t> parts(nodes);
  // METIS divides by zero for one part, and prints complaints where a part could stay empty.
  const std::int64_t total = std::reduce(graph.weights.begin(), graph.weights.end(), idx_t{0});
  if (count == 1 || graph.neighbours.empty() ||
      2 * std::int64_t{count} * std::ranges::max(graph.weights) > total) {
    for (idx_t node = 0; node < nodes; ++node) {
      parts[node] = static_cast<idx_t>(std::int64_t{node} * count / nodes);
    }
    return {parts.begin(), parts.end()};
  }
  idx_t constraints = 1;
  idx_t cut = 0;
  const int status = call_metis_in_isolation([&] {
    return METIS_PartGraphKway(&nodes, &constraints, graph.offsets.data(), graph.neighbours.data(),
                               graph.weights.data(), nullptr, nullptr, &count, nullptr, nullptr,
                               nullptr, &cut, parts.data());
  });
  if (status == METIS_ERROR_MEMORY) throw Error(ErrorCode::out_of_memory, "metis: out of memory");
  if (status != METIS_OK) {
    throw Error(ErrorCode::system_failed, "metis: it failed with status " + std::to_string(status));
  }
  return {parts.begin(), parts.end()};
}

#else

std::vector<int> parts_by_metis(const auto&... /*unused*/) {
  throw Error(ErrorCode::unsupported,
              "metis: Weft was built without METIS (install it and build again, or partition "
              "otherwise)");
}

#endif

}  // namespace
}  // namespace detail

bool Partition::has_metis() {
#ifdef WEFT_HAVE_METIS
  return true;
#else
  return false;
#endif
}

Partition Partition::by_metis(const Communicator& communicator, std::int64_t cols,
                              const std::vector<std::int32_t>& row_offsets,
                              const std::vector<std::int32_t>& columns, int block_size) {
  using namespace detail;
  return made_together(communicator, [&] {
    Parcels<std::int64_t> dealt;
    if (communicator.rank() == 0) {
      const std::int64_t rows = std::max<std::int64_t>(std::ssize(row_offsets) - 1, 0);
      if (rows != cols || block_size < 1 || rows % block_size != 0) {
        refuse_call("metis", "it takes a square matrix of whole blocks, but this one is " +
                                 shape_text(rows, cols) + " with blocks of " +
                                 std::to_string(block_size));
      }
      const auto parts =
          parts_by_metis(row_offsets, columns, rows, block_size, communicator.size());
      std::vector<std::int64_t> all(rows);
      std::iota(all.begin(), all.end(), 0);
      dealt = by_rank(communicator, all, [&](std::int64_t row) { return parts[row / block_size]; });
    }
    return from_owned(communicator, deliver(communicator, std::move(dealt)).items);
  });
}

template <class T>
Partition Partition::metis(const Communicator& communicator, const HostCsr<T>& matrix,
                           int block_size) {
  communicator.together([&] {
    if (communicator.rank() == 0) detail::check_host_csr("metis", matrix);
  });
  return by_metis(communicator, matrix.cols, matrix.row_offsets, matrix.columns, block_size);
}

#define INSTANTIATE(T) \
  template WEFT_API Partition Partition::metis(const Communicator&, const HostCsr<T>&, int);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
