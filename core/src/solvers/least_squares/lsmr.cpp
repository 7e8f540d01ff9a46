// The preconditioner P = Rᴴ R enters only through solves: p is R times the v of the paper's method
// on A R⁻¹, and v is R⁻¹ times it (Arridge, Betcke and Harhanen, 2014).

#include "solvers/least_squares/lsmr.hpp"

#include "dense/instantiate.hpp"

namespace weft::detail {
namespace {

constexpr auto update_lsmr_vectors = [](auto i, auto of_hbar, auto step, auto of_v, auto of_h,
                                        auto v, auto h, auto hbar, auto x) {
  hbar[i] = h[i] - of_hbar * hbar[i];
  x[i] += step * hbar[i];
  h[i] = of_v * v[i] - of_h * h[i];
};

/// Golub and Kahan's process. Its vectors are kept at the lengths `beta` and `alpha`, which saves
/// the passes that would divide by those.
template <class T>
class Bidiagonalization {
  using Steps = VectorSteps<T>;
  using R = RealOf<T>;

 public:
  Bidiagonalization(const LinearMap<T>& a, const typename LinearMap<T>::Function& preconditioner,
                    View<const T> b)
      : a_(a),
        preconditioner_(preconditioner),
        u_(to_device(a.device, b)),
        next_u_(uninitialized<T>(a.device, a.range.size())),
        p_(zeros<T>(a.device, a.domain.size())),
        next_p_(uninitialized<T>(a.device, a.domain.size())),
        v_(uninitialized<T>(a.device, preconditioner ? a.domain.size() : 0)),
        sum_(uninitialized<T>(a.device, 1)) {
    finish_step();
  }

  void step() {
    a_.forward(v(), next_u_);
    Steps::combine(R(1 / alpha), next_u_, R(-alpha / beta), u_);
    finish_step();
  }

  [[nodiscard]] View<const T> v() const { return preconditioner_ ? v_ : p_; }

  double alpha = 1;
  double beta = 0;

 private:
  void finish_step() {
    beta = Steps::length(a_.range.communicator(), u_);
    if (!std::isfinite(R(1 / beta))) {
      alpha = beta = 0 * beta;
      return;
    }
    a_.adjoint(u_, next_p_);
    Steps::combine(R(1 / beta), next_p_, R(-beta / alpha), p_);
    if (!preconditioner_) {
      alpha = Steps::length(a_.domain.communicator(), p_);
    } else {
      preconditioner_(p_, v_);
      Steps::dot(a_.domain.communicator(), DenseView(p_.view()), DenseView(v_.view()), sum_);
      alpha = std::sqrt(std::abs(std::real(to_host(sum_)[0])));
    }
    if (std::isinf(R(1 / alpha))) alpha = 0;
  }

  const LinearMap<T>& a_;
  const typename LinearMap<T>::Function& preconditioner_;
  Array<T> u_, next_u_, p_, next_p_, v_, sum_;
};

}  // namespace

template <class T>
bool lsmr(const LinearMap<T>& a, const typename LinearMap<T>::Function& preconditioner,
          View<const T> b, View<T> x, const LsmrLimits& limits) {
  using R = RealOf<T>;
  constexpr double epsilon = std::numeric_limits<R>::epsilon();
  const auto length = [&](View<const T> v) {
    return VectorSteps<T>::length(a.domain.communicator(), v);
  };
  VectorSteps<T>::clear(DenseView(x));
  Bidiagonalization<T> process(a, preconditioner, b);
  const double& alpha = process.alpha;
  const double& beta = process.beta;
  const double size_of_b = std::max(beta, limits.known_b);
  if (!std::isfinite(alpha + beta)) return false;
  if (alpha == 0 || beta <= epsilon * size_of_b || (preconditioner && alpha <= limits.noise))
    return true;

  auto h = zeros<T>(a.device, x.size());
  auto hbar = zeros<T>(a.device, x.size());
  auto earlier = zeros<T>(a.device, x.size());
  VectorSteps<T>::combine(R(1 / alpha), process.v(), 0, h);
  const double first_gradient = alpha * beta;
  double alphabar = alpha, zetabar = first_gradient, residual = beta;
  double rho = 1, rhobar = 1, cbar = 1, sbar = 0;
  double size_of_a = preconditioner ? 1 : alpha;
  double least_of_a = size_of_a;  // The smallest singular value so far, from above.
  for (std::int64_t iteration = 1, next_look = 1;; ++iteration) {
    process.step();
    if (!std::isfinite(alpha + beta)) return false;
    size_of_a = std::max({size_of_a, alpha, beta});

    const double last_rho = std::exchange(rho, std::hypot(alphabar, beta));
    const double theta = beta / rho * alpha;
    residual *= beta / rho;
    alphabar = alphabar / rho * alpha;
    const double thetabar = sbar * rho;
    const double last_rhobar = std::exchange(rhobar, std::hypot(cbar * rho, theta));
    least_of_a = std::min(least_of_a, std::abs(cbar * rho));
    cbar = cbar * rho / rhobar;
    sbar = theta / rhobar;
    const double zeta = cbar * std::exchange(zetabar, -sbar * zetabar);
    parallel_for(x.size(), update_lsmr_vectors, R(thetabar / last_rho * (rho / last_rhobar)),
                 R(zeta / rho / rhobar), R(alpha > 0 ? 1 / alpha : 0), R(theta / rho), process.v(),
                 h, hbar, x);

    const double gradient = std::abs(zetabar) / size_of_a;
    const bool goes_on = limits.goes_on(std::abs(zetabar) / first_gradient);
    if (gradient <= limits.noise * residual || residual <= epsilon * size_of_b) return true;
    if (!goes_on) return false;
    if (iteration < next_look) continue;
    // A small gradient may hide a large error, which shows in how x still moves.
    next_look = iteration + (preconditioner ? 1 : 5 + iteration / 10);
    VectorSteps<T>::combine(1, x, -1, earlier);
    const double tolerance = limits.tolerance;
    const double aim = tolerance * least_of_a / size_of_a;
    const bool is_flat = gradient <= aim * residual || residual <= aim * size_of_b;
    if (is_flat && length(earlier) <= tolerance * std::max(length(x), limits.known_x)) return true;
    copy(x, earlier);
  }
}

#define INSTANTIATE(T)                                                                           \
  template bool lsmr(const LinearMap<T>&, const LinearMap<T>::Function&, View<const T>, View<T>, \
                     const LsmrLimits&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
