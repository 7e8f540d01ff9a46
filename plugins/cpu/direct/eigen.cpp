#include "direct/eigen.hpp"

#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <algorithm>
#include <cmath>
#include <utility>

#include "weft/error.hpp"

namespace weft::cpu {
namespace {

// No count of a factor's entries overflows these indices.
template <class T>
using Sparse = Eigen::SparseMatrix<T, Eigen::ColMajor, Position>;
template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class T>
using Full = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class Matrix>
void assign_pattern(Matrix& matrix, const Pattern& columns) {
  using Index = typename Matrix::StorageIndex;
  matrix.resize(columns.size(), columns.size());
  matrix.resizeNonZeros(columns.entries());
  std::ranges::transform(columns.offsets, matrix.outerIndexPtr(),
                         [](Position offset) { return static_cast<Index>(offset); });
  std::ranges::copy(columns.indices, matrix.innerIndexPtr());
  std::fill_n(matrix.valuePtr(), columns.entries(), 1);
}

using OrderedMatrix = Eigen::SparseMatrix<float, Eigen::ColMajor, Node>;
using NodePermutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, Node>;

OrderedMatrix matrix_to_order(const Pattern& pattern) {
  // An ordering works in a few times the room of its pattern.
  if (pattern.entries() + 8 * Position{pattern.size()} > INT32_MAX / 3) {
    throw Error(ErrorCode::overflow,
                "the matrix has too many entries to be factored (use an iterative method)");
  }
  OrderedMatrix matrix;
  assign_pattern(matrix, pattern);
  return matrix;
}

/// A matrix in its order of elimination.
template <class T>
class SparseEngine : public Engine<T> {
 public:
  T* values() final { return given_.data(); }

  Pivots factor(bool /*may_take_static_pivots*/) final {
    T* value = matrix_.valuePtr();
    for (const Position source : sources_)
      *value++ = source >= 0 ? given_[source] : conjugated(given_[~source]);
    return factor_ordered();
  }

  void solve(T* x, Node columns, bool is_transposed) final {
    const Position n = ordered_.size();
    for (T* column = x; column != x + columns * n; column += n) {
      for (Position row = 0; row < n; ++row) ordered_[places_[row]] = column[row];
      solve_ordered(ordered_, is_transposed);
      for (Position row = 0; row < n; ++row) column[row] = ordered_[places_[row]];
    }
  }

 protected:
  /// A Hermitian matrix comes as its lower triangle, and is kept as its upper one.
  SparseEngine(const Pattern& rows, const std::vector<Node>& places, bool is_hermitian)
      : places_(places), given_(rows.entries()), sources_(rows.entries()), ordered_(rows.size()) {
    assign_pattern(matrix_, make_pattern(rows.size(), [&](auto add) {
                     rows.for_entries([&](Node row, Node column, Position k) {
                       const bool is_mirrored = is_hermitian && places[row] > places[column];
                       if (is_mirrored) std::swap(row, column);
                       sources_[add(places[column], places[row])] = is_mirrored ? ~k : k;
                     });
                   }));
  }

  virtual Pivots factor_ordered() = 0;
  virtual void solve_ordered(Vector<T>& x, bool is_transposed) = 0;

  Sparse<T> matrix_;

 private:
  std::vector<Node> places_;
  std::vector<T> given_;
  /// For each entry of the matrix: k for the given value k, or ~k for its conjugate.
  std::vector<Position> sources_;
  Vector<T> ordered_;
};

// With NaturalOrdering, SparseLU would postorder its tree but not the columns.
struct GivenOrder {
  template <class Matrix, class Permutation>
  void operator()(const Matrix& matrix, Permutation& order) const {
    order.setIdentity(matrix.cols());
  }
};

template <class T>
class SparseLu final : public SparseEngine<T> {
 public:
  SparseLu(const Pattern& rows, const std::vector<Node>& places, bool keeps_diagonal,
           double entries)
      : SparseEngine<T>(rows, places, false), expected_entries_(entries) {
    lu_.isSymmetric(keeps_diagonal);
    lu_.setPivotThreshold(keeps_diagonal ? diagonal_threshold : 1);
    lu_.analyzePattern(this->matrix_);
  }

 private:
  Pivots factor_ordered() override {
    // With too few entries for every column, Eigen may never return.
    if (this->matrix_.nonZeros() < this->matrix_.cols()) return {WEFT_SINGULAR};
    if (!std::exchange(has_arrays_, true)) require_room();
    lu_.factorize(this->matrix_);
    const bool has_pivots =
        lu_.info() == Eigen::Success && std::isfinite(std::abs(lu_.logAbsDeterminant()));
    return has_pivots ? Pivots() : Pivots{WEFT_SINGULAR};
  }

  // Eigen frees an array twice where it fails to enlarge it, so the room is tried first. It has
  // four such arrays, which start at 20 times the matrix and grow by half.
  void require_room() const {
    constexpr double first_fill = 20;
    constexpr double growing_copies = 2.5;
    const double elements = std::max(first_fill * static_cast<double>(this->matrix_.nonZeros()),
                                     growing_copies * expected_entries_);
    std::vector<Vector<T>> room(4);
    for (Vector<T>& array : room) array = Vector<T>(static_cast<Position>(elements));
  }

  void solve_ordered(Vector<T>& x, bool is_transposed) override {
    const Vector<T> b = x;
    if (is_transposed) {
      x = lu_.transpose().solve(b);
    } else {
      x = lu_.solve(b);
    }
  }

  double expected_entries_;
  bool has_arrays_ = false;
  Eigen::SparseLU<Sparse<T>, GivenOrder> lu_;
};

template <class T>
class SparseCholesky final : public SparseEngine<T> {
 public:
  SparseCholesky(const Pattern& lower_rows, const std::vector<Node>& places)
      : SparseEngine<T>(lower_rows, places, true) {
    llt_.analyzePattern(this->matrix_);
  }

 private:
  Pivots factor_ordered() override {
    llt_.factorize(this->matrix_);
    if (llt_.info() != Eigen::Success) return {WEFT_NOT_DEFINITE};
    // Eigen takes a NaN for positive. Each column starts with the root of its pivot.
    const Sparse<T>& lower = llt_.matrixL().nestedExpression();
    double smallest = HUGE_VAL;
    for (Position j = 0; j < lower.cols(); ++j) {
      const double pivot = std::norm(lower.valuePtr()[lower.outerIndexPtr()[j]]);
      if (!(pivot > 0)) return {WEFT_NOT_DEFINITE};
      smallest = std::min(smallest, pivot);
    }
    return {.negative = 0, .smallest = smallest};
  }

  void solve_ordered(Vector<T>& x, bool /*is_transposed*/) override {
    llt_.matrixL().solveInPlace(x);
    llt_.matrixU().solveInPlace(x);
  }

  Eigen::SimplicialLLT<Sparse<T>, Eigen::Upper, Eigen::NaturalOrdering<Position>> llt_;
};

template <class T>
class DenseLu final : public Engine<T> {
 public:
  explicit DenseLu(Node size) : matrix_(size, size) {}

  T* values() override { return matrix_.data(); }

  Pivots factor(bool /*may_take_static_pivots*/) override {
    lu_ = std::make_unique<InPlace>(matrix_);
    const double smallest = matrix_.diagonal().cwiseAbs().minCoeff();
    if (smallest == 0 || !matrix_.diagonal().allFinite()) return {WEFT_SINGULAR};
    return {.smallest = smallest / std::max(1.0, matrix_.diagonal().cwiseAbs().maxCoeff())};
  }

  void solve(T* x, Node columns, bool is_transposed) override {
    for (Node j = 0; j < columns; ++j) {
      auto column = Vector<T>::Map(x + j * matrix_.rows(), matrix_.rows());
      const Vector<T> b = column;
      if (is_transposed) {
        column = lu_->transpose().solve(b);
      } else {
        column = lu_->solve(b);
      }
    }
  }

 private:
  using InPlace = Eigen::PartialPivLU<Eigen::Ref<Full<T>>>;

  Full<T> matrix_;
  std::unique_ptr<InPlace> lu_;
};

}  // namespace

std::vector<Node> minimum_degree_order(const Pattern& pattern) {
  const OrderedMatrix matrix = matrix_to_order(pattern);
  NodePermutation order;
  Eigen::AMDOrdering<Node>()(matrix.selfadjointView<Eigen::Lower>(), order);
  return {order.indices().data(), order.indices().data() + order.size()};
}

std::vector<Node> column_order(const Pattern& columns) {
  // Unlike AMD, this gives the place of each node.
  NodePermutation places;
  Eigen::COLAMDOrdering<Node>()(matrix_to_order(columns), places);
  return inverse_permutation({places.indices().data(), places.indices().data() + places.size()});
}

template <class T>
std::unique_ptr<Engine<T>> EigenEngines<T>::cholesky(const Pattern& lower_rows,
                                                     const std::vector<Node>& places) {
  return std::make_unique<SparseCholesky<T>>(lower_rows, places);
}

template <class T>
std::unique_ptr<Engine<T>> EigenEngines<T>::lu(const Pattern& rows, const std::vector<Node>& places,
                                               bool keeps_diagonal, double entries) {
  return std::make_unique<SparseLu<T>>(rows, places, keeps_diagonal, entries);
}

template <class T>
std::unique_ptr<Engine<T>> EigenEngines<T>::dense_lu(Node size) {
  return std::make_unique<DenseLu<T>>(size);
}

template struct EigenEngines<double>;
#ifndef __clang_analyzer__  // The lint has seen these lines, and would take as long again.
template struct EigenEngines<std::complex<double>>;
#endif

void prepare_eigen() { Eigen::l1CacheSize(); }

}  // namespace weft::cpu
