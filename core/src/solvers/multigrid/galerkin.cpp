#include "solvers/multigrid/galerkin.hpp"

#include "parallel/spans.hpp"
#include "sparse/triple_product.hpp"

namespace weft::detail {
namespace {

// How much larger than the result the product of two factors may be.
constexpr double growth_between = 8.0 / 3;

// Where this gives none, two products decide.
template <class T>
std::optional<RowBlock<T>> in_one_pass(const RowBlock<T>& r, const RowBlock<T>& a,
                                       const RowBlock<T>& p) {
  const Communicator& ranks = a.rows.communicator();
  if (ranks.maximum(works_in_tiles(a.local.device().weft_state())) != 0) return {};
  const double most = usual_growth * static_cast<double>(a.local.nnz());
  const RowBlock<T> middle = rows_for(r, a);
  const RowBlock<T> right = rows_for(middle, p);
  auto whole = triple_product(r.local, middle.local, right.local,
                              std::llround(growth_between * most), std::llround(most));
  if (ranks.minimum(whole.has_value()) == 0 || !whole) return {};
  return {{std::move(*whole), r.rows, right.columns}};
}

template <class T>
std::optional<RowBlock<T>> product_within(std::optional<SparseProduct<>>& analysis,
                                          const RowBlock<T>& a, const RowBlock<T>& b,
                                          double most_entries) {
  const RowBlock<T> right = rows_for(a, b);
  if (!analysis) analysis.emplace(a.local, right.local);
  if (a.rows.communicator().sum(static_cast<double>(analysis->nnz())) > most_entries) return {};
  return {{analysis->matrix(a.local, right.local), a.rows, right.columns}};
}

}  // namespace

template <class T>
std::optional<RowBlock<T>> Galerkin<T>::product(const RowBlock<T>& r, const RowBlock<T>& a,
                                                const RowBlock<T>& p, double most_growth) {
  if (!right_) {
    if (auto whole = in_one_pass(r, a, p)) return whole;
  }
  const double most = most_growth * static_cast<double>(a.total_nnz());
  const auto half = product_within(right_, a, p, growth_between * most);
  return half ? product_within(left_, r, *half, most) : std::nullopt;
}

#define INSTANTIATE(T) template class Galerkin<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
