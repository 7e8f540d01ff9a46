#pragma once

#include "solvers/problems.hpp"

namespace weft::test {

using Indices = std::vector<std::int64_t>;
using RankWork = std::function<void(const Communicator&)>;

/// Runs `work` on each of these numbers of ranks in this process. Under mpirun, with WEFT_TEST_MPI
/// set, it runs once instead, on the ranks of the job.
void on_ranks(std::initializer_list<int> counts, const RankWork& work);

/// Owners all over the place, in descending local order, and rank 1 without any.
Partition scattered(const Communicator& ranks, std::int64_t size, int block_size = 1);

template <class T>
std::vector<T> owned_part(const Partition& partition, const std::vector<T>& whole) {
  std::vector<T> part(partition.owned_size());
  for (std::int64_t k = 0; k < std::ssize(part); ++k) part[k] = whole[partition.global_index(k)];
  return part;
}

/// Each rank gives every so many of the triplets, whoever owns their rows.
template <class T>
Problem<T> dealt_triplets(const Communicator& ranks, const Problem<T>& problem) {
  Problem<T> share{problem.n};
  for (std::size_t k = ranks.rank(); k < problem.values.size(); k += ranks.size()) {
    share.add(problem.rows[k], problem.cols[k], problem.values[k]);
  }
  return share;
}

template <class T>
PartitionedMatrix<T> matrix_of(const Partition& partition, const Problem<T>& problem) {
  const Problem<T> share = dealt_triplets(partition.communicator(), problem);
  return PartitionedMatrix<T>::from_triplets(partition, share.rows, share.cols, share.values);
}

/// Solves from zero, and checks the solver's residual against the host's.
template <class T>
SolveResult solve_on(const Partition& partition, const Problem<T>& problem, Solver<T>& solver,
                     const std::vector<T>& b) {
  PartitionedVector<T> x(partition);
  SolveResult result = solver.solve(to_device(owned_part(partition, b)), x);
  const std::vector<T> whole = x.collect();
  if (partition.communicator().rank() == 0) problem.check_report(result, b, whole);
  return result;
}

}  // namespace weft::test
