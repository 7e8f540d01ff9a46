#pragma once

#include "solvers/eigen/basis.hpp"
#include "solvers/row_sums.hpp"
#include "weft/solvers/eigenpairs.hpp"

namespace weft::detail {

/// A checked problem K x = λ M x, and what its methods share. They see the largest eigenvalues as
/// the smallest of -K, so all values here are times `sign`.
template <class T>
class Pencil {
 public:
  using Block = DenseView<T>;
  using ConstBlock = DenseView<const T>;
  static constexpr double epsilon = std::numeric_limits<RealOf<T>>::epsilon();

  /// Refuses a K that is not Hermitian, and an M that is not definite.
  Pencil(LinearOperator<T> k, LinearOperator<T> m, const EigenOptions<T>& given);
  Pencil(const Pencil&) = delete;
  Pencil& operator=(const Pencil&) = delete;
  ~Pencil() = default;

  /// The dimensions that the constraints leave.
  [[nodiscard]] std::int64_t freedom() const {
    return space.shape.blocks.total() - constraints.cols();
  }
  [[nodiscard]] bool has_matrices() const;

  /// Y = sign K X.
  void apply(ConstBlock x, Block y) const;

  /// Turns orthonormal columns into the Ritz vectors of their span, and gives the values.
  std::vector<double> rayleigh_ritz(Block x);

  struct Residual {
    double relative;
    double share;  ///< Of what the tolerance and rounding allow.
  };
  /// R takes each K x − λ M x, at a length that suits a preconditioner.
  std::vector<Residual> residuals(ConstBlock x, ConstBlock kx, std::span<const double> values,
                                  Block r);

  /// Counts an iteration. False where the method must stop.
  bool goes_on(double worst_residual);
  void begin_method() { earlier_iterations_ = iterations; }

  const LinearOperator<T> stiffness;
  const LinearOperator<T> mass;
  const EigenOptions<T>& options;
  const double sign;
  const double tolerance;
  BlockSpace<T> space;
  ConstBlock constraints;  ///< Orthonormal.
  /// The median of the rows' sizes in K over those in M, and the largest.
  double typical_value = 1;
  double largest_value = 1;
  std::int64_t iterations = 0;
  bool is_cancelled = false;

 private:
  void require_hermitian(const LinearOperator<T>& matrix, const char* name);
  void require_definite_mass();
  void measure_rows();
  [[nodiscard]] double length(View<const T> x) const {
    return VectorSteps<T>::length(space.shape.ranks(), x);
  }

  Dense<T> constraints_;
  RowSums<T> row_sums_;
  WorkColumns<T> work_;
  std::int64_t earlier_iterations_ = 0;  ///< Of the methods before the present one.
  bool has_monitor_;
};

/// What a method has found: orthonormal columns that span the wanted vectors.
template <class T>
struct Subspace {
  Dense<T> vectors;
  bool is_complete;  ///< The method has converged, and has missed none.
};

}  // namespace weft::detail
