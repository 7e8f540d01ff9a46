#pragma once

#include "solvers/direct/matrix_factors.hpp"
#include "solvers/direct/plugin_factors.hpp"
#include "solvers/direct/refinement.hpp"

namespace weft::detail {

/// The factors of a matrix on one device. It starts with every shortcut that the plugin can take,
/// and lets refinement judge them. Where that fails it gives up single precision, then analyses the
/// present values, and at last goes to the host, or there to careful pivots.
template <class T>
class LocalFactors final : public MatrixFactors<T> {
 public:
  /// Only analyses: a refresh must follow.
  LocalFactors(LinearOperator<T> matrix, const FactorRequest& request);

  void refresh() override;
  void apply(DenseView<const T> b, DenseView<T> x) override;
  void apply_adjoint(DenseView<const T> b, DenseView<T> x) override;

  [[nodiscard]] FactorState state() const override;
  std::int64_t count_negative_eigenvalues() override;
  [[nodiscard]] FactorizationCost cost() const { return factors_->cost(); }

 private:
  using Site = PluginFactors::Site;

  void analyse(Site site);
  void factor();
  bool is_sound(const weft_factor_report& report);
  bool give_up_shortcut(std::uint32_t taken);
  bool analyse_again();
  void leave_single_precision_where_it_pays();

  void solve(DenseView<const T> b, DenseView<T> x, bool is_adjoint);
  void solve_block(DenseView<const T> b, DenseView<T> x, bool is_adjoint);
  bool try_to_solve(DenseView<const T> b, DenseView<T> x, bool is_adjoint);
  bool substitute(DenseView<const T> b, DenseView<T> x, bool is_adjoint);
  Refinement<T>& refinement(bool is_adjoint);

  LinearOperator<T> matrix_;
  const FactorRequest request_;
  std::vector<std::uint32_t> kinds_;  ///< Those of the ABI that may suit, from the best.
  std::uint32_t allowed_shortcuts_;

  std::unique_ptr<PluginFactors> factors_;
  bool analysis_is_fresh_ = false;  ///< It is of the present values.
  Site site_ = Site::device_first;  ///< New values go back to the device.
  bool fits_only_in_single_ = false;
  bool has_been_refreshed_ = false;
  /// None where the last attempt to factor threw.
  std::optional<weft_factor_report> report_;
  bool needs_refinement_ = false;
  /// What refinement has added to the solves with these factors, in operations.
  double refinement_work_ = 0;

  // Each is made at its first need.
  std::array<std::unique_ptr<Refinement<T>>, 2> refinements_;  ///< For A, and for its adjoint.
  std::optional<WorkColumns<T>> conjugated_;
};

}  // namespace weft::detail
