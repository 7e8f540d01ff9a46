#pragma once

#include <map>

#include "parallel/sequence.hpp"
#include "runtime/scoped_value.hpp"
#include "solvers/operators/operator.hpp"

namespace weft::detail {

/// Whether this thread's results go to a solver that checks them by its own residual. A solver that
/// is applied meanwhile may stop short.
inline bool& is_preconditioning() {
  thread_local bool is_on = false;
  return is_on;
}

/// An operator that a user gave to a solver, and may also update or use from other threads. It is a
/// sequence of its own within the solver's, with its lock held.
template <class T>
class SharedOperator final : public Operator<T> {
 public:
  enum Role { as_given, as_preconditioner };

  SharedOperator(LinearOperator<T> shared, Role role)
      : Operator<T>(shared.weft_state().shape()), shared_(std::move(shared)), role_(role) {}

  /// The operands are the solver's own, and so come back in each iteration.
  void apply(DenseView<const T> x, DenseView<T> y) override {
    Sequence::call(this->device, [=, this] {
      const ScopedValue role(is_preconditioning(),
                             role_ == as_preconditioner || is_preconditioning());
      Operator<T>& shared = shared_.weft_state();
      if (!shared.is_recordable()) return shared.apply(x, y);
      const auto lock = shared.lock();
      // Wider operands are new arrays, and the old ones should not be kept alive.
      if (shared.version != recorded_version_ || x.cols() > widest_) recordings_.clear();
      recorded_version_ = shared.version;
      widest_ = std::max(widest_, x.cols());
      const auto [found, is_new] = recordings_.try_emplace({place_of(x), place_of(y)});
      auto& [sequence, operands] = found->second;
      if (is_new) operands = {retain(x.values().weft_address()), retain(y.values().weft_address())};
      sequence.run(this->device, [&] { shared.apply(x, y); });
    });
  }

  [[nodiscard]] bool is_recordable() override { return shared_.weft_state().is_recordable(); }

 private:
  using Operand = std::array<std::int64_t, 4>;

  struct Recorded {
    Sequence sequence{1};
    /// So that no other array can take their addresses.
    std::array<std::shared_ptr<Allocation>, 2> operands;
  };

  static Operand place_of(DenseView<const T> block) {
    const Address address = block.values().weft_address();
    return {reinterpret_cast<std::intptr_t>(address.allocation), address.offset, block.cols(),
            block.leading_dimension()};
  }

  LinearOperator<T> shared_;
  Role role_;
  std::map<std::pair<Operand, Operand>, Recorded> recordings_;
  std::int64_t widest_ = 1;
  std::uint64_t recorded_version_ = 0;
};

}  // namespace weft::detail
