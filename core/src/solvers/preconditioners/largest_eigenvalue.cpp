#include "solvers/preconditioners/largest_eigenvalue.hpp"

#include "dense/host_eigen.hpp"
#include "parallel/sequence.hpp"
#include "solvers/operators/work_columns.hpp"
#include "solvers/scrambled_index.hpp"
#include "solvers/vector_steps.hpp"
#include "sparse/pattern_tools.hpp"

namespace weft::detail {
namespace {

// Once the estimate is this share of the bound, further steps would find about that share of it.
constexpr double near_bound = 0.8;
constexpr double share_of_bound = 0.96;

// D⁻¹A is Hermitian in the inner product with the weights |D|. A row without a diagonal stays 0.
constexpr auto over_magnitude(auto value, auto d) {
  return value / weft::max(abs(d), numeric_limits<decltype(abs(d))>::min());
}

// The vectors are left at their length, and these kernels yield its square.
constexpr auto lanczos_start = [](auto i, auto first, auto d, auto v, auto old_v) {
  using R = scalar_t<decltype(abs(d[i]))>;
  const auto random =
      select(d[i] == 0, 0, cast<R>(scrambled_index(first + i) >> 8) / R(1 << 22) - 1);
  old_v[i] = 0;
  v[i] = sqrt(abs(d[i])) * random;
  return sums_for(v, random * random)[0];
};

constexpr auto lanczos_project = [](auto i, auto d, auto v, auto q) {
  return conj(v[i]) * over_magnitude(var(d[i]), var(d[i])) * q[i];
};

constexpr auto lanczos_next = [](auto i, auto scale, auto alpha, auto back, auto d, auto v, auto q,
                                 auto old_v) {
  const auto next = scale * (d[i] * q[i] - alpha * v[i]) - back * old_v[i];
  old_v[i] = next;
  return sums_for(v, over_magnitude(norm(next), var(d[i])))[0];
};

}  // namespace

template <class T>
double largest_scaled_eigenvalue(const BlockProduct<T>& product, const Blocks& rows,
                                 View<const T> inverse_diagonal, int steps, double bound) {
  using R = RealOf<T>;
  const View<const T> d = inverse_diagonal;
  WorkColumns<T> work(d.device(), d.size());
  const DenseView<T> three = work.first(3);
  const DenseView<T> q = three.slice_columns(0, 1);
  DenseView<T> old_v = three.slice_columns(1, 2);
  DenseView<T> v = three.slice_columns(2, 3);
  auto total = uninitialized<T>(d.device(), 1);
  const auto sum = [&](auto kernel, const auto&... args) {
    sum_all_rows(rows.communicator(), q, total.view(), kernel, args...);
    return std::real(read_element({}, read_only(total), 0));
  };

  std::vector<double> diagonal;
  std::vector<double> beside;
  double largest = 0;
  Sequence::run_once(d.device(), [&] {
    R old_beta = 1;
    R beta = std::sqrt(sum(lanczos_start, rows.first(), d, v, old_v));
    // Beyond an invariant subspace there is only noise.
    for (int step = 0; beta > std::sqrt(std::numeric_limits<R>::epsilon());) {
      product(v, q);
      const R alpha = sum(lanczos_project, d, v, q) / (beta * beta);
      diagonal.push_back(alpha);
      beside.push_back(step == 0 ? 0 : beta);
      largest = largest_eigenvalue(diagonal, beside);
      if (++step == steps || largest > near_bound * bound) break;
      const R square = sum(lanczos_next, 1 / beta, alpha, beta / old_beta, d, v, q, old_v);
      std::swap(v, old_v);
      old_beta = std::exchange(beta, std::sqrt(square));
    }
  });
  if (largest > near_bound * bound) largest = std::max(largest, share_of_bound * bound);
  // The eigenvalues' mean is 1.
  return largest > 1 ? largest : 1;
}

#define INSTANTIATE(T)                                                                            \
  template double largest_scaled_eigenvalue(const BlockProduct<T>&, const Blocks&, View<const T>, \
                                            int, double);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
