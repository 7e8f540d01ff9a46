#include "solvers/rehearsals.hpp"

#include "solvers/solver_state.hpp"

namespace weft::detail {
namespace {

// Enough for every choice that depends on the size, such as multigrid's for single precision.
constexpr std::int64_t most_rehearsed_entries = 1'200'000;
// Keeps the nodes whole, with any block size that multigrid finds by itself.
constexpr std::int64_t row_multiple = 60;

/// On the default device. It launches nothing on the matrix's.
template <class T, class Index>
Csr<T, Index> leading_block(const Csr<T, Index>& matrix, std::int64_t multiple) {
  std::int64_t n = matrix.rows();
  if (matrix.nnz() > most_rehearsed_entries) {
    n = n * most_rehearsed_entries / matrix.nnz() / multiple * multiple;
  }
  auto offsets = to_host(matrix.row_offsets().slice(0, n + 1));
  auto columns = to_host(matrix.columns().slice(0, offsets[n]));
  auto values = to_host(matrix.values().slice(0, offsets[n]));
  Index kept = 0;
  for (Index row = 0, k = 0; row < n; offsets[++row] = kept) {
    for (; k < offsets[row + 1]; ++k) {
      columns[kept] = columns[k];
      values[kept] = values[k];
      kept += columns[k] < n;
    }
  }
  columns.resize(kept);
  values.resize(kept);
  return {make_pattern(n, n, to_device(offsets), to_device(columns)), to_device(values)};
}

/// Without the user's functions, and for fewer rows.
void cut_down(SolverOptions& options, std::int64_t rows) {
  options.monitor = nullptr;
  options.max_iterations = std::min<std::int64_t>(options.max_iterations, 4);
  for (auto* vectors : {&options.null_space, &options.multigrid.near_null_space}) {
    for (std::vector<double>& vector : *vectors) vector.resize(rows);
  }
  for (auto* nested : {&options.inner, &options.for_primal, &options.for_complement}) {
    for (SolverOptions& own : *nested) cut_down(own, rows);
  }
}

template <class T>
Rehearsal rehearse_on_block(const LinearOperator<T>& matrix, const SolverOptions& options,
                            std::function<void(LinearOperator<T>, SolverOptions)> script) {
  return {matrix.device(), [&matrix, &options, script = std::move(script)] {
            const SparseOperator<T>* const sparse = as_sparse(matrix);
            if (sparse == nullptr) return;
            const std::int64_t multiple =
                row_multiple * std::max<std::int64_t>(options.multigrid.block_size, 1);
            const auto block = sparse->visit(
                [&](const auto& a) { return LinearOperator<T>(leading_block(a, multiple)); });
            SolverOptions small = options;
            cut_down(small, block.rows());
            script(block, std::move(small));
          }};
}

}  // namespace

template <class T>
Rehearsal rehearse_choice(const LinearOperator<T>& matrix, const SolverOptions& options) {
  return rehearse_on_block<T>(
      matrix, options, [](const LinearOperator<T>& block, const SolverOptions& small) {
        Cycle<T> cycle(block);
        cycle.weigh_equations();
        choose(
            small, false, [&] { return probable_traits_of(block, cycle.equations.weights()); },
            [&] { return outline_of(*as_sparse(block)); });
      });
}

template <class T>
Rehearsal rehearse_road(const LinearOperator<T>& matrix, const SolverOptions& options,
                        const Road& road) {
  return rehearse_on_block<T>(
      matrix, options, [road](const LinearOperator<T>& block, SolverOptions small) {
        if (road.method->info.is_direct) return;
        small.method = road.method->info.name;
        if (preconditioner_in(small) == nullptr) {
          const bool is_users = road.preconditioner == &custom_preconditioner;
          small.preconditioner = (is_users ? no_preconditioner() : *road.preconditioner).info.name;
        }
        const auto b = to_device(std::vector<T>(block.rows(), T(1)));
        auto x = zeros<T>(block.rows());
        SolverState<T>(block, std::move(small)).solve(DenseView<const T>(b), DenseView<T>(x));
      });
}

#define INSTANTIATE(T)                                                                \
  template Rehearsal rehearse_choice(const LinearOperator<T>&, const SolverOptions&); \
  template Rehearsal rehearse_road(const LinearOperator<T>&, const SolverOptions&, const Road&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
