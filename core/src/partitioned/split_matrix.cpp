#include "partitioned/split_matrix.hpp"

#include "dense/instantiate.hpp"
#include "weft/parallel/compact.hpp"
#include "weft/sparse/multiply.hpp"

namespace weft::detail {
namespace {

constexpr auto row_has_entries = [](auto row, auto offsets) {
  return offsets[row] != offsets[row + 1];
};

constexpr auto pack_source = [](auto k, auto j, auto sources, auto x, auto packed) {
  packed[k * x.cols() + j] = x(sources[k], j);
};

constexpr auto add_coupled_row = [](auto j, auto i, auto rows, auto alpha, auto a, auto ghosts,
                                    auto y) {
  auto sum = decltype(alpha)();
  for (auto k : a.row(rows[i])) sum += a.values()[k] * ghosts[a.columns()[k] * y.cols() + j];
  y(rows[i], j) += alpha * sum;
};

/// Some units of a task. Its other units do nothing.
struct TaskPart {
  [[nodiscard]] weft_task as_task() const {
    weft_task task = whole;
    task.data = this;
    task.run = [](const void* data, std::int64_t from, std::int64_t to) {
      const auto& part = *static_cast<const TaskPart*>(data);
      from = std::max(from, part.begin);
      to = std::min(to, part.end);
      if (from < to) part.whole.run(part.whole.data, from, to);
    };
    return task;
  }

  const weft_task& whole;
  std::int64_t begin;
  std::int64_t end;
};

}  // namespace

template <class T>
Coupling<T>::Coupling(Blocks row_blocks, SharedGhosts ghosts, Csr<T> entries)
    : rows(std::move(row_blocks)),
      columns(std::move(ghosts)),
      matrix(std::move(entries)),
      rows_with_entries_(
          compact_indices<std::int32_t>(matrix.rows(), row_has_entries, matrix.row_offsets())) {
  halos_.try_emplace(1, columns->route, matrix.device(), sizeof(T));
  std::vector<std::int32_t> ends = to_host(rows_with_entries_);
  ends.push_back(static_cast<std::int32_t>(matrix.rows()));
  std::int64_t begin = 0;
  for (const std::int64_t end : ends) {
    if (end - begin > inner_end - inner_begin)
      std::tie(inner_begin, inner_end) = std::pair(begin, end);
    begin = end + 1;
  }
}

template <class T>
void Coupling<T>::start(DenseView<const T> x, const std::function<void()>& meanwhile) {
  if (started_ != nullptr) started_->finish();
  started_ = &halos_.try_emplace(x.cols(), columns->route, matrix.device(), bytes_of<T>(x.cols()))
                  .first->second;
  started_->start(
      [&](View<const std::int32_t> sources, const Region& packed) {
        parallel_for({sources.size(), x.cols()}, pack_source, sources, x,
                     view_at<T>(packed.address, packed.size * x.cols()));
      },
      meanwhile);
}

template <class T>
View<const T> Coupling<T>::ghosts() {
  started_->finish();
  const Region received = started_->received();
  return view_at<const T>(received.address,
                          received.size * received.element_bytes / bytes_of<T>(1));
}

template <class T>
void Coupling<T>::finish(T alpha, DenseView<T> y) {
  parallel_for({y.cols(), rows_with_entries_.size()}, add_coupled_row,
               read_only(rows_with_entries_), alpha, std::as_const(matrix), ghosts(), y);
}

template <class T>
void SplitView<T>::multiply(T alpha, DenseView<const T> x, T beta, DenseView<T> y) const {
  if (coupling == nullptr) return multiply_in_sequence(alpha, own, Operation::plain, x, beta, y);
  if (!own.device().weft_state().is_native()) {
    coupling->start(x,
                    [&] { multiply_and_run(alpha, own, Operation::plain, x, beta, y, nullptr); });
    return coupling->finish(alpha, y);
  }
  coupling->start(x);
  const auto product = [=, *this](const RowTask* then) {
    // Only rows that need no ghost are final before the messages have come.
    const std::int64_t unit = then != nullptr ? then->unit_rows : 1;
    const std::int64_t begin = divide_up(coupling->inner_begin, unit);
    const std::int64_t end = coupling->inner_end / unit;
    if (then == nullptr || begin >= end) {
      multiply_and_run(alpha, own, Operation::plain, x, beta, y, nullptr);
      coupling->finish(alpha, y);
      return false;
    }
    const TaskPart inner{then->task, begin, end};
    const RowTask early{inner.as_task(), unit};
    const bool fused = multiply_and_run(alpha, own, Operation::plain, x, beta, y, &early);
    coupling->finish(alpha, y);
    if (!fused) return false;
    StreamState& stream = own.device().weft_state().default_stream();
    for (const TaskPart& rest :
         {TaskPart{then->task, 0, begin}, TaskPart{then->task, end, then->task.count}}) {
      stream.context.run_native(stream.handle, rest.as_task());
    }
    return true;
  };
  Fusion::product(own.device(), y.rows(), region_of(x.values()), product);
}

#define INSTANTIATE(T)        \
  template class Coupling<T>; \
  template struct SplitView<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
