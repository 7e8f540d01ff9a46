// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952).
//
//   z = M r,  p = z,  rho = r·z
//   repeat:
//     q = A p
//     alpha = rho / p·q
//     r -= alpha q
//     z = M r
//     beta = r·z / rho,  rho = r·z
//     e += alpha p
//     p = z + beta p

#include "solvers/methods/method.hpp"

namespace weft::detail {
namespace cg {
namespace {

template <class R>
struct Coefficients {
  R rho;
  R sign;   // Of p·q, which never changes for a definite matrix.
  R alpha;  // 0 after the stop. Such an iteration changes neither r nor p, so the method can
            // resume.
  R beta;
  R share_of_z;  // In the next p.
  WEFT_FIELDS(rho, sign, alpha, beta, share_of_z)
};

constexpr auto find_first_rho = [](auto& s, auto& progress, auto rz) {
  s.rho = real(rz);
  s.sign = 0;
  stop_if(progress, s.rho == 0, stop::indefinite_preconditioner);
};

// alpha = rho / p·q
constexpr auto find_alpha = [](auto& s, auto& progress, auto pq) {
  const auto curvature = real(pq);
  when(s.sign == 0, [&] { s.sign = select(curvature < 0, -1, 1); });
  stop_if(progress, !isfinite(curvature), stop::not_finite);
  stop_if(progress, curvature * s.sign <= 0, stop::indefinite_matrix);
  s.alpha = select(is_running(progress), s.rho / curvature, 0);
};

// r -= alpha q. Moves 3 vectors.
constexpr auto update_residual = [](auto i, auto s, auto q, auto r) { r[i] -= s[0].alpha * q[i]; };

// r -= alpha q, and z = D r in the place of q; yields z·r and r·r. Moves 5 vectors.
constexpr auto update_and_scale_residual = [](auto i, auto s, auto d, auto q, auto r) {
  const auto residual = r[i] - s[0].alpha * q[i];
  const auto z = real(d[i]) * residual;
  r[i] = residual;
  q[i] = z;
  return sums_for(r, conj(z) * residual, norm(residual));
};

// beta = r·z / rho
constexpr auto find_beta = [](auto& s, auto& progress, auto dots) {
  const auto rz = real(dots[0]);
  const auto rr = real(dots[1]);
  count_iteration(progress, sqrt(rr));
  stop_if(progress, (rz == 0) | ((rz < 0) != (s.rho < 0)), stop::indefinite_preconditioner);
  s.share_of_z = select(s.alpha == 0, 0, 1);
  s.beta = select(s.alpha == 0, 1, rz / s.rho);
  s.rho = rz;
};

// e += alpha p, and p = z + beta p. Moves 5 vectors.
constexpr auto update_solution_and_direction = [](auto i, auto s, auto z, auto p, auto e) {
  const auto direction = var(p[i]);
  p[i] = s[0].share_of_z * z[i] + s[0].beta * direction;
  e[i] += step_along(var(s[0].alpha), direction);
};

template <class T>
class ConjugateGradient final : public Method<T> {
 public:
  using Method<T>::Method;

 private:
  void start() override {
    c_.precondition(c_.r, p_);
    c_.dot(p_, c_.r, dot_);
    c_.update_scalars(find_first_rho, s_, dot_);
  }

  void iterate(std::int64_t /*phase*/) override {
    const Vectors<T>& z = q_;  // q is spent by the time that z is made.
    c_.multiply(p_, q_);
    c_.dot(p_, q_, dot_);
    c_.update_scalars(find_alpha, s_, dot_);
    if (const View<const T> d = c_.preconditioner->diagonal(); d.size() > 0) {
      c_.sum(dots_, update_and_scale_residual, s_, d, q_, c_.r);
    } else {
      for_rows(c_.r.view(), update_residual, s_, q_, c_.r);
      c_.precondition(c_.r, z);
      c_.dots(z, c_.r, dots_);
    }
    c_.update_scalars(find_beta, s_, dots_);
    for_rows(c_.r.view(), update_solution_and_direction, s_, z, p_, c_.e);
  }

  Cycle<T>& c_ = this->cycle_;
  Vectors<T> p_{c_.columns, c_.rows()};
  Vectors<T> q_{c_.columns, c_.rows()};
  Scalars<Coefficients<RealOf<T>>> s_{c_.columns};
  Scalars<T> dot_{c_.columns};
  Scalars<Sums<T>> dots_{c_.columns};
};

}  // namespace
}  // namespace cg

template <class T>
std::unique_ptr<Method<T>> conjugate_gradient(Cycle<T>& cycle, const MethodRequest& request) {
  return std::make_unique<cg::ConjugateGradient<T>>(cycle, request.options);
}

#define INSTANTIATE(T) template MethodFactory<T> conjugate_gradient<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
