#pragma once

#include <functional>
#include <vector>

#include "parallel/reduce.hpp"
#include "weft/parallel/algorithm.hpp"

namespace weft::detail {

/// Native work on the rows of a product, in units of `unit_rows`.
struct RowTask {
  weft_task task;
  std::int64_t unit_rows;
};

/// How a CPU runs a Sequence. It holds back a product and the row steps that follow, and then takes
/// each stretch of rows through all of them while that is in the cache. Whatever else this thread
/// asks of a device makes it do the steps that it holds first.
class Fusion {
 public:
  /// Computes a product. It may also run the task on each finished unit, and then returns true.
  using Product = std::function<bool(const RowTask* then)>;

  /// Calls `work` with its steps fused.
  static void run(StreamState& stream, const std::function<void()>& work);
  /// Calls `work` with none fused.
  static void run_outside(const std::function<void()>& work);

  /// Each of these does its step at once where this thread has no fusion on the device. A product
  /// has `rows` rows, and reads `x`.
  static void product(Device device, std::int64_t rows, const Region& x, Product product);
  static void step(const Call& call, std::int64_t rows);
  /// The reduction has a target, and zeros as its initial value.
  static void sum(const Call& call, std::int64_t rows, const Reduction& reduction);

 private:
  struct Step {
    const Variant* variant;
    NativeEntry entry;
    std::size_t first_slot;
    NativeCall call;
  };
  struct Sum : Step {
    Reduction reduction;
  };

  static Fusion* of(const DeviceState& device);
  [[nodiscard]] bool writes_operand(const Call& call, const Variant& variant) const;
  Step hold(const Call& call, const Variant& variant, std::int64_t rows);
  void flush();
  void run_steps();
  void run_units(std::int64_t begin, std::int64_t end) const;
  void clear();

  StreamState* stream_ = nullptr;
  std::int64_t rows_ = 0;
  Product product_;
  Region x_{};
  std::vector<Step> steps_;
  std::vector<Sum> sums_;  ///< They come after the steps, and are of one kernel.
  std::int64_t unit_rows_ = 1;
  std::vector<Slot> slots_;
  std::vector<std::max_align_t> partials_;
};

}  // namespace weft::detail
