// A direct solve is a cycle of one iteration, so the restarts around it are iterative refinement.

#include "solvers/direct/matrix_factors.hpp"
#include "solvers/methods/method.hpp"

namespace weft::detail {
namespace {

// Only the true residual can tell how well a solve went, so there is no estimate.
constexpr auto end_direct_cycle = [](auto column, auto progress) {
  progress[column].stop = stop::reached;
  progress[column].iterations = 1;
};

template <class T>
class Direct final : public Method<T> {
 public:
  Direct(Cycle<T>& cycle, const MethodRequest& request)
      : Method<T>(cycle, request.options), factors_(factors_of(cycle.matrix(), request.factors)) {}

  void refresh() override { factors_->refresh(); }

  [[nodiscard]] std::int64_t restart_length() const override { return 1; }
  [[nodiscard]] bool is_singular() const override { return factors_->state().is_singular; }
  [[nodiscard]] bool on_host() const override { return factors_->state().is_on_host; }

 private:
  void start() override {}

  void iterate(std::int64_t /*phase*/) override {
    Cycle<T>& c = this->cycle_;
    factors_->apply(c.r, c.e);
    parallel_for(c.columns.width, end_direct_cycle, c.progress.list());
  }

  std::unique_ptr<MatrixFactors<T>> factors_;
};

}  // namespace

template <class T>
std::unique_ptr<Method<T>> direct(Cycle<T>& cycle, const MethodRequest& request) {
  return std::make_unique<Direct<T>>(cycle, request);
}

#define INSTANTIATE(T) template MethodFactory<T> direct<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
