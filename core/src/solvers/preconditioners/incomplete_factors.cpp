// ILU(0) and IC(0) (Meijerink and van der Vorst, 1977). L and U lie in one matrix of A's pattern.
// For a Hermitian A, U is D Lᴴ, which gives the back substitution of IC(0) its rows.
//
// A GPU would solve with a triangle level by level, and a mesh has thousands of levels. Where a few
// of Jacobi's sweeps over all rows come close to that solution, they take its place (Anzt, Chow and
// Dongarra, 2015). With as many for both triangles, the inverse of IC(0) stays Hermitian. A band
// has a substitution of its own.

#include "parallel/spans.hpp"
#include "solvers/preconditioners/band_substitution.hpp"
#include "solvers/preconditioners/row_schedule.hpp"
#include "solvers/scrambled_index.hpp"
#include "solvers/tables.hpp"
#include "solvers/vector_steps.hpp"
#include "weft/solvers/preconditioner.hpp"
#include "weft/sparse/arithmetic.hpp"
#include "weft/sparse/filter.hpp"

namespace weft {
namespace detail {
namespace {

constexpr auto find_diagonal = [](auto row, auto pattern, auto diagonals) {
  return select((diagonals[row] = pattern.find(row, row)) < 0, row, pattern.rows());
};

/// Calls `visit(walked, found)` with both positions of each column that two sorted runs of entries
/// share. It walks the first run, and searches the second.
constexpr void for_shared_columns(auto columns, auto first, auto last, auto other_first,
                                  auto other_last, auto visit) {
  auto at = cast<std::int64_t>(other_first);
  for (auto m : range(first, last)) {
    at = lower_bound(columns, at, other_last, columns[m]);
    when(at < other_last && [&] { return columns[at] == columns[m]; }, [&] { visit(m, at); });
  }
}

constexpr auto factor_row = [](auto row, auto lu, auto diagonals, auto diagonal_factor,
                               auto inverse_pivots) {
  const auto end = lu.row_offsets()[row + 1];
  lu.values()[diagonals[row]] *= diagonal_factor;
  for (auto k : range(lu.row_offsets()[row], diagonals[row])) {
    const auto above = lu.columns()[k];
    const auto multiplier = lu.values()[k] *= inverse_pivots[above];
    const auto above_first = diagonals[above] + 1;
    const auto above_end = lu.row_offsets()[above + 1];
    const auto subtract = [&](auto from, auto to) {
      lu.values()[to] -= multiplier * lu.values()[from];
    };
    // Walking the shorter run keeps a hub's long row from being read once for each neighbour.
    when(above_end - above_first <= end - k, [&] {
      for_shared_columns(lu.columns(), above_first, above_end, k + 1, end, subtract);
    }).otherwise([&] {
      for_shared_columns(lu.columns(), k + 1, end, above_first, above_end,
                         [&](auto to, auto from) { subtract(from, to); });
    });
  }
  inverse_pivots[row] = 1 / lu.values()[diagonals[row]];
};

// Cholesky's pivots must all have the sign of the first.
constexpr auto bad_pivot = [](auto row, auto inverse_pivots, auto one_sign) {
  const auto inverse = inverse_pivots[row];
  const auto flips = (real(inverse) < 0) != (real(inverse_pivots[0]) < 0);
  return select((!is_finite(inverse)) | (inverse == 0) | (one_sign & flips), row,
                inverse_pivots.size());
};

// One row of L y = r. A substitution has y in both places, and a sweep takes the last one's.
constexpr auto solve_lower_row = [](auto row, auto lu, auto diagonals, auto r, auto known, auto y) {
  auto rest = var(r[row]);
  for (auto k : range(lu.row_offsets()[row], diagonals[row])) {
    rest -= lu.values()[k] * known[lu.columns()[k]];
  }
  y[row] = rest;
};

// Of U z = y. From the far end, so that the element just written is the last one needed.
constexpr auto solve_upper_row = [](auto row, auto lu, auto diagonals, auto inverse_pivots, auto y,
                                    auto known, auto z) {
  auto rest = var(y[row]);
  for (auto k : range(lu.row_offsets()[row + 1] - 1, diagonals[row], -1)) {
    rest -= lu.values()[k] * known[lu.columns()[k]];
  }
  z[row] = rest * inverse_pivots[row];
};

constexpr auto divide_by_pivot = [](auto row, auto inverse_pivots, auto y, auto z) {
  z[row] = y[row] * inverse_pivots[row];
};

// Of the size of its row, and with a smooth part, which sweeps find last.
constexpr auto fill_trial = [](auto row, auto inverse_pivots, auto r) {
  r[row] = (1 + cast<float>(scrambled_index(row)) * 0x1p-30F) / inverse_pivots[row];
};

// Row by row, since the unknowns may have any units. A NaN counts as far.
constexpr auto is_far = [](auto row, auto share, auto exact, auto found) {
  return cast<std::int64_t>(!(weft::abs(found[row] - exact[row]) <= share * weft::abs(exact[row])));
};

constexpr int sweep_counts[] = {2, 4, 6, 8, 10};
constexpr float close_share = 0.05F;
// A few elements of the exact solution are small by cancellation.
constexpr std::int64_t rows_for_each_far_one = 50;
// A GPU takes as long over a level as one core over this many rows.
constexpr std::int64_t least_rows_of_a_level = 32;

template <class T>
class IncompleteFactors final : public Operator<T> {
 public:
  IncompleteFactors(const Csr<T>& matrix, bool is_cholesky)
      : Operator<T>({matrix.device(), matrix.rows(), matrix.cols()}),
        matrix_(matrix),
        is_cholesky_(is_cholesky),
        lu_(with_pattern<T>(matrix.device(), matrix.weft_pattern())),
        diagonals_(uninitialized<std::int32_t>(matrix.device(), matrix.rows())),
        inverse_pivots_(uninitialized<T>(matrix.device(), matrix.rows())),
        forward_(*matrix.weft_pattern(), false),
        back_(*matrix.weft_pattern(), true) {
    const std::int64_t n = matrix.rows();
    const std::int64_t row =
        parallel_reduce(n, minimum, n, find_diagonal, *matrix.weft_pattern(), diagonals_);
    if (row < n) refuse("needs a diagonal entry in " + row_text(row));
    if (!this->device.weft_state().is_native() && n < least_rows_of_a_level * forward_.levels()) {
      host_matrix_ = to_device(weft::device("cpu"), matrix);
      on_host_ = std::make_unique<IncompleteFactors>(host_matrix_, is_cholesky);
    }
  }

  void apply(DenseView<const T> r, DenseView<T> z) override {
    for (std::int64_t j = 0; j < r.cols(); ++j) {
      solve(r.column(j), z.column(j));
    }
  }

  // IC(0) can break down on a definite matrix, but not once its diagonal is large enough
  // (Manteuffel, 1980).
  void refresh() override {
    std::int64_t row = factor(0);
    for (double shift = 1e-3; is_cholesky_ && row < lu_.rows() && shift < 10; shift *= 4) {
      row = factor(shift);
    }
    require_pivots(row);
    choose_solve();
  }

  /// Returns the first row with a bad pivot, or else the number of rows.
  std::int64_t factor(double shift) {
    const std::int64_t n = lu_.rows();
    if (on_host_) {
      copy(matrix_.values(), host_matrix_.values());
      const std::int64_t row = on_host_->factor(shift);
      copy(on_host_->lu_.values(), lu_.values());
      copy(on_host_->inverse_pivots_, inverse_pivots_);
      return row;
    }
    copy(matrix_.values(), lu_.values());
    forward_.run(factor_row, lu_, read_only(diagonals_), static_cast<RealOf<T>>(1 + shift),
                 inverse_pivots_);
    return parallel_reduce(n, minimum, n, bad_pivot, read_only(inverse_pivots_), is_cholesky_);
  }

  void require_pivots(std::int64_t bad_row) const {
    if (bad_row == lu_.rows()) return;
    refuse(std::string("meets a pivot that is ") +
           (is_cholesky_ ? "zero, not finite or of the wrong sign" : "zero or not finite") +
           " in " + row_text(bad_row));
  }

  [[nodiscard]] const Csr<T>& factors() const { return lu_; }

 private:
  void solve(View<const T> r, View<T> z) {
    if (band_) return band_->solve(r, z);
    sweeps_ > 0 ? sweep(r, z) : substitute(r, z);
  }

  void substitute(View<const T> r, View<T> z) {
    const View<const T> solved = z;
    forward_.run(solve_lower_row, std::as_const(lu_), read_only(diagonals_), r, solved, z);
    back_.run(solve_upper_row, std::as_const(lu_), read_only(diagonals_),
              read_only(inverse_pivots_), solved, solved, z);
  }

  // The count is even, so y ends in the second work vector and the result in z.
  void sweep(View<const T> r, View<T> z) {
    const std::int64_t n = lu_.rows();
    const View<T> spare = work_.slice(0, n);
    const View<T> y = work_.slice(n, 2 * n);
    View<const T> known = r;
    for (int k = 0; k < sweeps_; ++k) {
      const View<T> next = k % 2 == 0 ? spare : y;
      parallel_for(n, solve_lower_row, std::as_const(lu_), read_only(diagonals_), r, known, next);
      known = next;
    }
    parallel_for(n, divide_by_pivot, read_only(inverse_pivots_), known, z);
    for (int k = 0; k < sweeps_; ++k) {
      parallel_for(n, solve_upper_row, std::as_const(lu_), read_only(diagonals_),
                   read_only(inverse_pivots_), known, View<const T>(k % 2 == 0 ? z : spare),
                   k % 2 == 0 ? spare : z);
    }
  }

  void choose_solve() {
    sweeps_ = 0;
    band_.reset();
    const std::int64_t n = lu_.rows();
    const std::int64_t levels = std::max(forward_.levels(), back_.levels());
    if (!works_in_tiles(this->device.weft_state()) || levels <= std::ranges::max(sweep_counts))
      return;
    if (work_.empty()) work_ = uninitialized<T>(this->device, 2 * n);
    auto r = uninitialized<T>(this->device, n);
    auto found = uninitialized<T>(this->device, n);
    parallel_for(n, fill_trial, read_only(inverse_pivots_), r);
    IncompleteFactors& reference = on_host_ ? *on_host_ : *this;
    auto exact = uninitialized<T>(reference.device, n);
    copy(r, exact);
    reference.substitute(exact, exact);
    if (on_host_) exact = to_device(this->device, exact);
    const auto is_close = [&] {
      solve(r, found);
      return parallel_reduce(n, plus, std::int64_t{0}, is_far, close_share, read_only(exact),
                             read_only(found)) <= n / rows_for_each_far_one;
    };
    for (const int count : sweep_counts) {
      sweeps_ = count;
      if (is_close()) return;
    }
    sweeps_ = 0;
    work_ = {};
    band_ = BandSubstitution<T>::of(
        {lu_.row_offsets(), lu_.columns(), lu_.values(), diagonals_, inverse_pivots_});
    // Its transfer matrices may grow where the solution does not.
    if (band_ && !is_close()) band_.reset();
  }

  static std::string row_text(std::int64_t row) {
    return "row " + std::to_string(row) +
           " (counted from 0): use the preconditioner none, or the method direct";
  }
  [[noreturn]] void refuse(const std::string& cause) const {
    refuse_solver((is_cholesky_ ? "ic0 " : "ilu0 ") + cause);
  }

  const Csr<T>& matrix_;
  bool is_cholesky_;
  Csr<T> lu_;
  Array<std::int32_t> diagonals_;
  Array<T> inverse_pivots_;
  RowSchedule forward_;
  RowSchedule back_;
  int sweeps_ = 0;  // For each triangle; 0 for substitution.
  Array<T> work_;
  std::optional<BandSubstitution<T>> band_;
  // Where the levels are narrow, the CPU factors a copy.
  Csr<T> host_matrix_;
  std::unique_ptr<IncompleteFactors> on_host_;
};

template <class T>
IncompleteLu<T> split_factors(const Csr<T>& matrix, bool is_cholesky) {
  if (matrix.rows() != matrix.cols()) {
    refuse_solver("incomplete factors need a square matrix, not " +
                  shape_text(matrix.rows(), matrix.cols()));
  }
  wait_for_other_streams(matrix.values().weft_address());
  IncompleteFactors<T> both(matrix, is_cholesky);
  both.require_pivots(both.factor(0));
  return {add(1, lower_triangle(both.factors(), -1), 1,
              diagonal_matrix(full(matrix.device(), matrix.rows(), T(1)))),
          upper_triangle(both.factors())};
}

template <class T>
OwnedOperator<T> incomplete_factors(const LinearOperator<T>& matrix, bool is_cholesky) {
  auto factors = std::make_unique<IncompleteFactors<T>>(as_sparse(matrix)->narrow(), is_cholesky);
  factors->refresh();
  return factors;
}

}  // namespace

template <class T>
OwnedOperator<T> ilu0(const LinearOperator<T>& matrix, const PreconditionerRequest& /*request*/) {
  return incomplete_factors(matrix, false);
}

template <class T>
OwnedOperator<T> ic0(const LinearOperator<T>& matrix, const PreconditionerRequest& /*request*/) {
  return incomplete_factors(matrix, true);
}

}  // namespace detail

template <class T>
IncompleteLu<T> incomplete_lu(const Csr<T>& matrix) {
  return detail::split_factors(matrix, false);
}

template <class T>
Csr<T> incomplete_cholesky(const Csr<T>& matrix) {
  auto [lower, upper] = detail::split_factors(matrix, true);
  auto pivots = diagonal(upper);
  if (!pivots.empty() && std::real(detail::read_element<T>({}, pivots, 0)) < 0) {
    detail::refuse_solver("ic0 meets a negative pivot in row 0: factor the negated matrix");
  }
  parallel_for(pivots.size(), [](auto i, auto d) { d[i] = sqrt(real(d[i])); }, pivots);
  scale_columns(lower, pivots);
  return std::move(lower);
}

#define INSTANTIATE(T)                                       \
  template detail::PreconditionerFactory<T> detail::ilu0<T>; \
  template detail::PreconditionerFactory<T> detail::ic0<T>;  \
  template IncompleteLu<T> incomplete_lu(const Csr<T>&);     \
  template Csr<T> incomplete_cholesky(const Csr<T>&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
