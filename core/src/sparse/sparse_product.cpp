#include "weft/sparse/sparse_product.hpp"

#include "sparse/elimination.hpp"
#include "sparse/hub_products.hpp"
#include "sparse/product_workers.hpp"

namespace weft {
namespace {

using detail::lower_bound;

// Each stretch of a row searches all the rows of B that the row takes in.
constexpr std::int64_t gpu_stretch = 4;
constexpr std::int64_t cpu_stretch = 1024;

// A worker has a sum for each column, which is 0 between rows.
constexpr auto multiply_rows = [](auto group, auto workers, auto sums, auto a, auto b, auto c) {
  group.for_items([&](auto item) {
    const auto table = item.index() * c.cols();
    detail::for_own_rows(item.index(), workers, [&](auto row) {
      for (auto k : a.row(row)) {
        const auto factor = a.values()[k];
        for (auto m : b.row(a.columns()[k])) sums[table + b.columns()[m]] += factor * b.values()[m];
      }
      for (auto at : c.row(row)) {
        const auto slot = table + c.columns()[at];
        c.values()[at] = sums[slot];
        sums[slot] = 0;
      }
    });
  });
};

/// Sums some of a row's entries by searching for their products, in the same order.
constexpr void multiply_entries(auto row, auto first, auto last, auto a, auto b, auto c) {
  for (auto at : range(first, last)) c.values()[at] = 0;
  const auto lowest = c.columns()[first];
  const auto highest = c.columns()[last - 1];
  for (auto k : a.row(row)) {
    const auto end = b.row_offsets()[a.columns()[k] + 1];
    auto m = lower_bound(b.columns(), b.row_offsets()[a.columns()[k]], end, lowest);
    auto at = first;
    while_loop([&] { return m < end && [&] { return b.columns()[m] <= highest; }; },
               [&] {
                 at = lower_bound(c.columns(), at, last, b.columns()[m]);
                 c.values()[at] += a.values()[k] * b.values()[m];
                 m += 1;
               });
  }
}

// With no table: a work item owns a stretch of the result's entries, so a long row gets many items.
// It leaves out the rows that are above `longest` in A.
constexpr auto multiply_stretch = [](auto stretch, auto length, auto longest, auto a, auto b,
                                     auto c) {
  auto first = stretch * length;
  const auto end = weft::min(first + length, c.nnz());
  const auto row_of = [&](auto at) {
    return lower_bound(c.row_offsets(), 0, c.rows(), at + 1) - 1;
  };
  auto row = row_of(first);
  while_loop([&] { return first < end; },
             [&] {
               const auto last = weft::min(end, c.row_offsets()[row + 1]);
               when(a.row_offsets()[row + 1] - a.row_offsets()[row] <= longest,
                    [&] { multiply_entries(row, first, last, a, b, c); });
               first = last;
               row += 1;
               when(
                   first < end && [&] { return c.row_offsets()[row + 1] <= first; },
                   [&] { row = row_of(first); });
             });
};

}  // namespace

template <class Index>
void SparseProduct<Index>::analyse(Place place, const detail::SharedPattern<Index>& a,
                                   const detail::SharedPattern<Index>& b) {
  using namespace detail;
  if (a->cols != b->rows) {
    refuse_call("multiply", "a " + shape_text(*a) + " matrix times a " + shape_text(*b) +
                                " one: the first's columns must be as many as the second's rows");
  }
  left_ = keep_pattern(place, a);
  right_ = keep_pattern(place, b);
  product_ = product_pattern(place, *a, *b);
}

template <class Index>
template <class T>
void SparseProduct<Index>::refill(Place place, Csr<T, Index>& target, const Csr<T, Index>& a,
                                  const Csr<T, Index>& b) const {
  using namespace detail;
  place = place_of(place, target);
  require_pattern(place, "SparseProduct", "the first factor", *a.weft_pattern(), *left_);
  require_pattern(place, "SparseProduct", "the second factor", *b.weft_pattern(), *right_);
  require_pattern(place, "SparseProduct", "the result", *target.weft_pattern(), *product_);
  if (views_overlap(target.values(), a.values()) || views_overlap(target.values(), b.values())) {
    refuse_call("SparseProduct", "the result is one of the factors: give it a matrix of its own");
  }
  if (target.nnz() == 0) return;
  if (const WorkerPlan plan(place, *left_, *right_, target.nnz()); plan.affords(target.cols())) {
    const Workers workers = plan.workers(target.cols());
    auto sums = zeros<T>(place, workers.count * target.cols());
    plan.launch(workers, multiply_rows, sums, a, b, target);
  } else {
    const bool is_on_gpu = works_in_tiles(place.weft_state()->device);
    const std::int64_t length = is_on_gpu ? gpu_stretch : cpu_stretch;
    parallel_for(place, divide_up(target.nnz(), length), multiply_stretch, length,
                 is_on_gpu ? longest_usual_row(*left_) : INT64_MAX, a, b, target);
    if (is_on_gpu) multiply_hub_rows(place, a, b, target);
  }
  forget_elimination(target);
  if (lacks_columns(a) || lacks_columns(b)) mark_lacking_columns(target);
}

template class SparseProduct<std::int32_t>;
template class SparseProduct<std::int64_t>;

#define INSTANTIATE(T, Index)                                                                      \
  template WEFT_API void SparseProduct<Index>::refill(Place, Csr<T, Index>&, const Csr<T, Index>&, \
                                                      const Csr<T, Index>&) const;
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
