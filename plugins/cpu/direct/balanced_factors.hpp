#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>

#include "backend/usable_memory.hpp"
#include "common/factors.hpp"
#include "direct/balance.hpp"
#include "direct/cost.hpp"
#include "direct/engine.hpp"
#include "float_mode.hpp"
#include "memory.hpp"

namespace weft::cpu {

/// What sparse and dense factors share: the matrix is balanced, and goes to an engine in single or
/// in double precision, whatever its own. A Matrix has:
///
///     cost(), gains_by_single_precision(), make_engine<U>(), allow_for_indefinite()   as Analysis
///     checks_own_memory(), find_scales(), is_plainly_singular(scales)
///     load(scales, U* values)    false where a value is not finite
template <class T, class Matrix>
class BalancedFactors final : public weft_factors {
  using Double = typename backend::ValueTraits<T>::Highest;
  using Single = typename backend::ValueTraits<Double>::Lower;

 public:
  /// `kind` is one of the ABI's.
  BalancedFactors(Matrix matrix, Node size, std::uint32_t kind)
      : weft_factors(size, backend::ValueTraits<T>::number),
        matrix_(std::move(matrix)),
        kind_(kind) {}

  [[nodiscard]] Cost cost() const { return matrix_.cost(); }

  std::optional<weft_factor_report> factor_with_shortcuts(std::uint32_t allowed) override {
    Pivots pivots;
    if (!guarded([&] { pivots = factor_in_best_precision(allowed); })) return {};
    const std::uint32_t precision = single_ ? WEFT_SINGLE_PRECISION : 0;
    return weft_factor_report{.size = sizeof(weft_factor_report),
                              .outcome = pivots.outcome,
                              .shortcuts = precision | (pivots.are_static ? WEFT_STATIC_PIVOTS : 0),
                              .has_inertia = pivots.negative.has_value(),
                              .negative_eigenvalues = pivots.negative.value_or(0),
                              .smallest_pivot = pivots.smallest};
  }

  bool solve_columns(std::uint32_t operation, const weft_dense& x, const weft_dense& b) override {
    const bool is_adjoint = operation != WEFT_PLAIN;
    if (single_) return guarded([&] { solve_by(*single_, is_adjoint, x, b); });
    return double_ && guarded([&] { solve_by(*double_, is_adjoint, x, b); });
  }

 private:
  /// In single precision, fill often decays into subnormal numbers, which are slow and change
  /// nothing.
  template <class U>
  struct FastMode {
    FastMode() {
      if (std::is_same_v<U, Single>) before.flushing_to_zero().set_for_this_thread();
    }
    FastMode(const FastMode&) = delete;
    FastMode& operator=(const FastMode&) = delete;
    ~FastMode() {
      if (std::is_same_v<U, Single>) before.set_for_this_thread();
    }
    FloatMode before = FloatMode::of_this_thread();
  };

  /// False where the library has gone.
  template <class Work>
  bool guarded(Work work) {
    try {
      try {
        work();
        return true;
      } catch (...) {
        single_.reset();
        double_.reset();
        throw;
      }
    } catch (const LibraryGone&) {
      return false;
    } catch (const std::bad_alloc&) {
      out_of_memory();
    }
  }

  Pivots factor_in_best_precision(std::uint32_t allowed) {
    const bool tries_single = (allowed & WEFT_SINGLE_PRECISION) != 0 &&
                              matrix_.gains_by_single_precision() && !needs_double_;
    if (tries_single) {
      double_.reset();
      // A failure may be only its rounding.
      if (const Pivots pivots = factor_by(single_, allowed); pivots.outcome == WEFT_FACTORED)
        return pivots;
    }
    single_.reset();
    const Pivots pivots = factor_by(double_, allowed);
    needs_double_ = needs_double_ || (tries_single && pivots.outcome == WEFT_FACTORED);
    if (pivots.outcome != WEFT_NOT_DEFINITE || !matrix_.allow_for_indefinite()) return pivots;
    double_.reset();
    return factor_by(double_, allowed);
  }

  template <class U>
  Pivots factor_by(std::unique_ptr<Engine<U>>& engine, std::uint32_t allowed) {
    scales_ = matrix_.find_scales();
    if (matrix_.is_plainly_singular(scales_)) return {WEFT_SINGULAR};
    // The system would grant the memory, and then end the process for using it.
    const bool is_doubled = std::is_same_v<U, Double> && matrix_.gains_by_single_precision();
    if (!matrix_.checks_own_memory() &&
        cost().bytes * (is_doubled ? 2 : 1) > static_cast<double>(backend::usable_memory_bytes()))
      out_of_memory();
    if (!engine) engine = matrix_.template make_engine<U>();
    // Such a value need not reach a pivot.
    if (!matrix_.load(scales_, engine->values()))
      return {kind_ == WEFT_CHOLESKY ? WEFT_NOT_DEFINITE : WEFT_SINGULAR};
    const FastMode<U> mode;
    return engine->factor((allowed & WEFT_STATIC_PIVOTS) != 0);
  }

  // A⁻¹ = C (R A C)⁻¹ R, and A⁻ᴴ b is the conjugate of R (R A C)⁻ᵀ C conj(b). Each column goes in
  // with its largest element near 1, to stay in the range of single precision.
  template <class U>
  void solve_by(Engine<U>& engine, bool is_adjoint, const weft_dense& x, const weft_dense& b) {
    const std::vector<double>& before = is_adjoint ? scales_.columns : scales_.rows;
    const std::vector<double>& after = is_adjoint ? scales_.rows : scales_.columns;
    const auto oriented = [=](auto value) {
      return is_adjoint ? conjugated(Double(value)) : Double(value);
    };
    if (sizeof(U) * rows * b.cols > work_bytes_) {
      work_ = Block(sizeof(U) * rows * b.cols);
      work_bytes_ = sizeof(U) * rows * b.cols;
    }
    std::vector<double> units(b.cols);
    for (std::int64_t j = 0; j < b.cols; ++j) {
      const T* const given = pointer_to<T>(backend::column_address(b, j));
      double largest = 0;
      for (Position i = 0; i < rows; ++i)
        largest = std::max(largest, before[i] * rough_magnitude(given[i]));
      units[j] = std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
      const double inverse_unit = 1 / units[j];
      U* const own = work_.as<U>() + j * rows;
      for (Position i = 0; i < rows; ++i)
        own[i] = static_cast<U>(oriented(given[i]) * before[i] * inverse_unit);
    }
    {
      const FastMode<U> mode;
      engine.solve(work_.as<U>(), static_cast<Node>(b.cols), is_adjoint);
    }
    for (std::int64_t j = 0; j < b.cols; ++j) {
      T* const result = pointer_to<T>(backend::column_address(x, j));
      const U* const own = work_.as<U>() + j * rows;
      for (Position i = 0; i < rows; ++i)
        result[i] = static_cast<T>(oriented(own[i]) * units[j] * after[i]);
    }
  }

  [[noreturn]] void out_of_memory() const {
    throw Error(ErrorCode::out_of_memory,
                "out of memory: the factors of this matrix take about " +
                    std::to_string(std::llround(std::ceil(cost().bytes / 1e6))) +
                    " MB, or more with pivoting (use an iterative method)");
  }

  Matrix matrix_;
  const std::uint32_t kind_;
  Scales scales_;
  bool needs_double_ = false;  ///< Single precision has failed where double did not.
  // At most one of them.
  std::unique_ptr<Engine<Single>> single_;
  std::unique_ptr<Engine<Double>> double_;
  Block work_;
  std::uint64_t work_bytes_ = 0;
};

}  // namespace weft::cpu
