#include "solvers/methods/method.hpp"

#include "solvers/convergence.hpp"

namespace weft::detail {
namespace {

constexpr std::int64_t most_iterations_ahead = 32;
// Up to this many iterations of an inner solver are queued without a look.
constexpr std::int64_t few_iterations = 10;

constexpr auto scale_down = [](auto i, auto size, auto b, auto r, auto e) {
  r[i] = inverse_or_zero(var(size[0])) * b[i];
  e[i] = 0;
};

constexpr auto scale_up = [](auto i, auto size, auto e, auto x) { x[i] = size[0] * e[i]; };

constexpr auto aim_at_share = [](auto j, auto share, auto squares, auto all_progress) {
  auto progress = var(j, scalar_t<decltype(all_progress)>());
  progress.first = sqrt(real(squares[j][1]));
  progress.residual = progress.first;
  progress.target = share * progress.first;
  stop_if(progress, progress.residual <= progress.target, stop::reached);
  all_progress[j] = progress;
};

/// A look makes the host wait, and an iteration past the stop is wasted. So a device gets half of
/// those that the rate so far says are left.
template <class R>
std::int64_t iterations_ahead(const Progress<R>& progress) {
  const double done = progress.iterations;
  const double fallen = std::log(1.0 * progress.residual / progress.first);
  const double left =
      fallen < 0 ? done * std::log(1.0 * progress.target / progress.residual) / fallen : HUGE_VAL;
  const double ahead = std::min({left / 2, 2 * done, 1.0 * most_iterations_ahead});
  return ahead > 1 ? static_cast<std::int64_t>(ahead) : 1;
}

}  // namespace

template <class T>
void Method<T>::begin_cycle() {
  queued_ = 0;
  // The work vectors of the preconditioner are about to move.
  if (cycle_.columns.width > widest_) forget_recordings();
  widest_ = std::max(widest_, cycle_.columns.width);
  Sequence::run_once(this->device, [&] { start(); });
}

template <class T>
void Method<T>::advance(std::span<const Progress<R>> seen, std::int64_t most, bool may_run_ahead) {
  std::int64_t count = 1;
  if (may_run_ahead && !this->device.weft_state().is_native() && cycle_.is_recordable()) {
    count = std::min(most, restart_length() - queued_);
    for (const Progress<R>& progress : seen) {
      if (progress.stop == stop::running) count = std::min(count, iterations_ahead(progress));
    }
  }
  for (; count > 0; --count) queue_iteration();
}

template <class T>
void Method<T>::queue_iteration() {
  const std::int64_t phase = queued_++ % period();
  const auto iteration = [&] { iterate(phase); };
  if (this->blocks.is_split()) return Sequence::run_once(this->device, iteration);
  // A phase of a long period comes back only after a restart, or in another solve.
  const int runs_before_recording = period() > 2 ? 3 : 1;
  const auto found = sequences_.try_emplace({cycle_.columns.width, phase, cycle_.is_weighted},
                                            runs_before_recording);
  found.first->second.run(this->device, iteration);
}

template <class T>
bool Method<T>::takes_few_iterations() const {
  return options_.max_iterations <= few_iterations && options_.rtol <= default_rtol;
}

// A method that restarts forms its correction only once the host has seen how far it came.
template <class T>
bool Method<T>::is_recordable() {
  return takes_few_iterations() && restart_length() == INT32_MAX && cycle_.is_recordable();
}

template <class T>
void Method<T>::apply(DenseView<const T> b, DenseView<T> x) {
  // On a CPU a look costs nothing, and does not keep the steps around it from being fused.
  if (this->device.weft_state().is_native()) return solve_from_zero(b, x, true);
  if (is_recordable()) return solve_from_zero(b, x, false);
  Sequence::call(this->device, [=, this] { solve_from_zero(b, x, true); });
}

template <class T>
void Method<T>::solve_from_zero(DenseView<const T> b, DenseView<T> x, bool looks) {
  Cycle<T>& c = cycle_;
  c.columns.width = b.cols();
  c.is_weighted = false;
  const auto share =
      static_cast<R>(std::max(Tolerance::of<R>(options_.rtol, 0).relative, deepest_reduction<R>));
  const auto sizes = sizes_.find(b);
  for_rows(b, scale_down, sizes, b, c.r, c.e);
  c.dots(c.r, c.r, squares_);
  parallel_for(b.cols(), aim_at_share, share, read_only(squares_.list()), c.progress.list());
  begin_cycle();

  const std::int64_t limit = std::min(options_.max_iterations, restart_length());
  if (looks) {
    std::vector<Progress<R>> seen = c.look();
    const auto runs = [](const Progress<R>& progress) { return progress.stop == stop::running; };
    while (queued_ < limit && std::ranges::any_of(seen, runs)) {
      advance(seen, limit - queued_, true);
      seen = c.look();
    }
    for (std::int64_t j = 0; j < b.cols(); ++j) form_correction(j, seen[j].iterations);
  } else {
    while (queued_ < limit) queue_iteration();
  }
  for_rows(x, scale_up, sizes, c.e, x);
}

#define INSTANTIATE(T) template class Method<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
