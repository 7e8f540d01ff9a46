// MINRES (Paige and Saunders, 1975), for Hermitian matrices and a definite preconditioner M.
//
// The Lanczos vectors u and z = M u are left at their length beta, which saves a pass. The method
// minimises the residual in M's norm, so its plain one has a recurrence of its own (Choi, 2006).

#include "solvers/methods/method.hpp"

namespace weft::detail {
namespace minimal_residual {
namespace {

template <class R>
struct Coefficients {
  R sign;  // Of the preconditioner: a negative one is used negated.
  R norm;  // The tridiagonal's longest column in any cycle, which is about the matrix's norm.
  R beta;
  R old_beta;
  // The last rotation, and what it left of the tridiagonal's next column and the right-hand side.
  R cosine;
  R sine;
  R next_delta;
  R next_epsilon;
  R phi_bar;
  // The coefficients of the next direction and step. A gamma of 0 marks a stopped cycle.
  R delta;
  R epsilon;
  R gamma;
  R phi;
  WEFT_FIELDS(sign, norm, beta, old_beta, cosine, sine, next_delta, next_epsilon, phi_bar, delta,
              epsilon, gamma, phi)
};

constexpr auto find_first_beta = [](auto& s, auto& progress, auto uz) {
  const auto square = real(uz);
  s.sign = select(square < 0, -1, 1);
  s.beta = sqrt(abs(square));
  s.old_beta = s.beta;
  s.phi_bar = s.beta;
  s.cosine = -1;
  s.sine = 0;
  s.next_delta = 0;
  s.next_epsilon = 0;
  stop_if(progress, square == 0, stop::indefinite_preconditioner);
};

// Takes the vector before the last out of q = A z, in that vector's place; yields alpha beta.
constexpr auto subtract_older = [](auto i, auto s, auto z, auto q, auto old_u) {
  const auto rest = s[0].sign / s[0].beta * q[i] - s[0].beta / s[0].old_beta * old_u[i];
  old_u[i] = rest;
  return s[0].sign * conj(z[i]) * rest;
};

constexpr auto subtract_last = [](auto i, auto s, auto alpha_beta, auto u, auto new_u) {
  new_u[i] -= real(alpha_beta[0]) / (s[0].beta * s[0].beta) * u[i];
};

// The next r is made of r and u, so these give its length too.
constexpr auto lanczos_dots = [](auto i, auto u, auto z, auto r) {
  return sums_for(r, conj(u[i]) * z[i], norm(r[i]), conj(r[i]) * u[i], norm(u[i]), 0);
};

constexpr auto rotate = [](auto& s, auto& progress, auto alpha_beta, auto dots) {
  const auto uz = real(dots[0]);
  const auto rr = real(dots[1]);
  const auto ru = real(dots[2]);
  const auto uu = real(dots[3]);
  const auto alpha = real(alpha_beta) / s.beta;
  const auto square = s.sign * uz;
  stop_if(progress, square < 0, stop::indefinite_preconditioner);
  s.old_beta = s.beta;
  s.beta = sqrt(square);
  const auto gamma_bar = s.sine * s.next_delta - s.cosine * alpha;
  s.delta = s.cosine * s.next_delta + s.sine * alpha;
  s.epsilon = s.next_epsilon;
  s.next_epsilon = s.sine * s.beta;
  s.next_delta = -s.cosine * s.beta;
  s.gamma = hypot(gamma_bar, s.beta);
  stop_if(progress, !isfinite(s.gamma), stop::not_finite);
  when(is_running(progress), [&] { s.norm = weft::max(s.norm, hypot(alpha, s.beta)); });
  // Once r lies in a null space, all further steps are noise. Before that sets in, ‖A r‖/‖r‖ falls
  // only to the root of the rounding, as it may for a smooth r too; but that one makes progress.
  const auto image = hypot(gamma_bar, s.next_delta) / s.norm;
  constexpr auto epsilon = numeric_limits<decltype(square)>::epsilon();
  const auto gains_little = 100 * abs(gamma_bar) < s.beta;
  stop_if(progress, (image <= 8 * epsilon) | ((image * image <= 16 * epsilon) & gains_little),
          stop::stuck);
  stop_if(progress, s.gamma == 0, stop::stuck);
  s.cosine = gamma_bar / s.gamma;
  s.sine = s.beta / s.gamma;
  s.phi = s.cosine * s.phi_bar;
  s.phi_bar *= s.sine;
  s.gamma = select(is_running(progress), s.gamma, 0);

  // The next r is kept r - taken u.
  const auto kept = s.sine * s.sine;
  const auto taken = s.phi / s.gamma;
  count_iteration(progress, sqrt(abs(kept * (kept * rr - 2 * taken * ru) + taken * (taken * uu))));
  stop_if(progress, s.beta == 0, stop::stuck);
};

// The next direction takes the place of the oldest, and e and r move along.
constexpr auto take_step = [](auto i, auto scalars, auto z, auto u, auto w, auto old_w, auto e,
                              auto r) {
  const auto s = scalars[0];
  const auto direction =
      (s.sign / s.old_beta * z[i] - s.epsilon * old_w[i] - s.delta * w[i]) * (1 / s.gamma);
  old_w[i] = direction;
  e[i] += select(s.gamma == 0, s.gamma, s.phi * direction);
  r[i] = s.sine * s.sine * r[i] - s.phi / s.gamma * u[i];
};

template <class T>
class Minres final : public Method<T> {
 public:
  using Method<T>::Method;

  void refresh() override { s_.resize(c_.columns.capacity()); }

 private:
  /// A vector and the one before it, which change places in each iteration.
  using Pair = std::array<Vectors<T>, 2>;

  void start() override {
    for (const Vectors<T>* vector : {&u_[1], &w_[0], &w_[1]}) VectorSteps<T>::clear(*vector);
    VectorSteps<T>::copy(c_.r, u_[0]);
    c_.precondition(u_[0], z_[0]);
    c_.dot(u_[0], z_[0], dot_);
    c_.update_scalars(find_first_beta, s_, dot_);
  }

  void iterate(std::int64_t phase) override {
    const Vectors<T>& u = u_[phase];
    const Vectors<T>& z = z_[phase];
    const Vectors<T>& next_u = u_[1 - phase];
    const Vectors<T>& next_z = z_[1 - phase];
    c_.multiply(z, next_z);
    c_.sum(dot_, subtract_older, s_, z, next_z, next_u);
    for_rows(u.view(), subtract_last, s_, dot_, u, next_u);
    c_.precondition(next_u, next_z);
    c_.sum(dots_, lanczos_dots, next_u, next_z, c_.r);
    c_.update_scalars(rotate, s_, dot_, dots_);
    for_rows(u.view(), take_step, s_, z, next_u, w_[phase], w_[1 - phase], c_.e, c_.r);
  }

  [[nodiscard]] std::int64_t period() const override { return 2; }

  Pair pair() { return {{{c_.columns, c_.rows()}, {c_.columns, c_.rows()}}}; }

  Cycle<T>& c_ = this->cycle_;
  Pair u_ = pair();
  Pair z_ = pair();
  Pair w_ = pair();
  Scalars<Coefficients<RealOf<T>>> s_{c_.columns};
  Scalars<T> dot_{c_.columns};
  Scalars<ManySums<T>> dots_{c_.columns};
};

}  // namespace
}  // namespace minimal_residual

template <class T>
std::unique_ptr<Method<T>> minres(Cycle<T>& cycle, const MethodRequest& request) {
  return std::make_unique<minimal_residual::Minres<T>>(cycle, request.options);
}

#define INSTANTIATE(T) template MethodFactory<T> minres<T>;
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
