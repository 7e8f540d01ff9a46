// BiCGStab (van der Vorst, 1992), preconditioned from the right so that r is the true residual.
//
//   r̂ = p = r,  rho = r̂·r
//   repeat:
//     y = M p,  v = A y
//     alpha = rho / r̂·v
//     e += alpha y,  r -= alpha v
//     z = M r,  t = A z
//     omega = t·r / t·t
//     e += omega z,  r -= omega t
//     beta = (r̂·r / rho) (alpha / omega),  rho = r̂·r
//     p = r + beta (p - omega v)

#include "solvers/methods/method.hpp"

namespace weft::detail {
namespace stabilized {
namespace {

template <class T>
struct Coefficients {
  T rho;
  T alpha;  // This and omega are 0 after the stop.
  T omega;
  T beta;
  WEFT_FIELDS(rho, alpha, omega, beta)
};

constexpr auto find_first_rho = [](auto& s, auto& /*progress*/, auto shadow_r) {
  s.rho = shadow_r;
};

// alpha = rho / r̂·v
constexpr auto find_alpha = [](auto& s, auto& progress, auto shadow_v) {
  const auto alpha = s.rho / shadow_v;
  stop_if(progress, !is_finite(shadow_v), stop::not_finite);
  stop_if(progress, !is_finite(alpha), stop::stuck);
  s.alpha = select(is_running(progress), alpha, 0);
};

// e += alpha y, and r -= alpha v. Moves 6 vectors.
constexpr auto take_bicg_step = [](auto i, auto s, auto y, auto v, auto e, auto r) {
  e[i] += step_along(var(s[0].alpha), var(y[i]));
  r[i] -= s[0].alpha * v[i];
};

// The next r is r - omega t, so these also give its length and its dot with r̂.
constexpr auto stabilizing_dots = [](auto i, auto shadow, auto r, auto t) {
  return sums_for(r, conj(t[i]) * r[i], norm(t[i]), norm(r[i]), conj(shadow[i]) * r[i],
                  conj(shadow[i]) * t[i]);
};

// omega = t·r / t·t, and beta = (r̂·r / rho) (alpha / omega) with the next r.
constexpr auto find_omega_and_beta = [](auto& s, auto& progress, auto dots) {
  const auto& [tr, tt, rr, shadow_r, shadow_t] = dots;
  // Where the first step has solved the system, t is 0.
  const auto ratio = tr / real(tt);
  s.omega = select(is_running(progress) & is_finite(ratio), ratio, 0);
  count_iteration(progress, sqrt(abs(real(rr) - real(s.omega * conj(tr)))));

  const auto rho = shadow_r - s.omega * shadow_t;
  // Where b lies in boundary rows alone, one step solves those, and leaves only rounding of all
  // later rho. The first rho is the squared length of r̂.
  constexpr auto epsilon = numeric_limits<decltype(abs(rho))>::epsilon();
  const auto is_rounding = norm(rho) <= epsilon * abs(s.rho) * norm(progress.residual);
  stop_if(progress, (progress.iterations == 1) & is_rounding, stop::stuck);
  s.beta = rho / s.rho * (s.alpha / s.omega);
  s.rho = rho;
  stop_if(progress, (rho == 0) | !is_finite(s.beta), stop::stuck);
};

// e += omega z, r -= omega t, and p = r + beta (p - omega v). Moves 9 vectors.
constexpr auto take_stabilizing_step = [](auto i, auto s, auto z, auto t, auto v, auto e, auto r,
                                          auto p) {
  const auto omega = var(s[0].omega);
  const auto residual = r[i] - omega * t[i];
  e[i] += step_along(omega, var(z[i]));
  r[i] = residual;
  p[i] = residual + s[0].beta * (p[i] - omega * v[i]);
};

template <class T>
class Bicgstab final : public Method<T> {
 public:
  using Method<T>::Method;

 private:
  void start() override {
    VectorSteps<T>::copy(c_.r, shadow_);
    VectorSteps<T>::copy(c_.r, p_);
    c_.dot(shadow_, c_.r, dot_);
    c_.update_scalars(find_first_rho, s_, dot_);
  }

  void iterate(std::int64_t /*phase*/) override {
    const Vectors<T>& y = z_;  // y is spent by the time that z is made.
    c_.precondition(p_, y);
    c_.multiply(y, v_);
    c_.dot(shadow_, v_, dot_);
    c_.update_scalars(find_alpha, s_, dot_);
    for_rows(c_.r.view(), take_bicg_step, s_, y, v_, c_.e, c_.r);

    c_.precondition(c_.r, z_);
    c_.multiply(z_, t_);
    c_.sum(dots_, stabilizing_dots, shadow_, c_.r, t_);
    c_.update_scalars(find_omega_and_beta, s_, dots_);
    for_rows(c_.r.view(), take_stabilizing_step, s_, z_, t_, v_, c_.e, c_.r, p_);
  }

  Cycle<T>& c_ = this->cycle_;
  Vectors<T> shadow_{c_.columns, c_.rows()};  // r̂
  Vectors<T> p_{c_.columns, c_.rows()};
  Vectors<T> v_{c_.columns, c_.rows()};
  Vectors<T> z_{c_.columns, c_.rows()};
  Vectors<T> t_{c_.columns, c_.rows()};
  Scalars<Coefficients<T>> s_{c_.columns};
  Scalars<T> dot_{c_.columns};
  Scalars<ManySums<T>> dots_{c_.columns};
};

}  // namespace
}  // namespace stabilized

template <class T>
std::unique_ptr<Method<T>> bicgstab(Cycle<T>& cycle, const MethodRequest& request) {
  return std::make_unique<stabilized::Bicgstab<T>>(cycle, request.options);
}

#define INSTANTIATE(T) template MethodFactory<T> bicgstab<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
