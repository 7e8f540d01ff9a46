// Kernels whose native form g++ must vectorise: see vectorised.sh.

#include <weft/weft.hpp>

namespace streams {

using namespace weft;

struct Particle {
  double x, v;
  WEFT_FIELDS(x, v)
};

void launch_all(View<double> x, View<double> y, View<std::complex<double>> z, View<Particle> ps,
                View<double, 2> grid, View<double, 2> next) {
  parallel_for(9, [](auto i, auto a, auto from, auto to) { to[i] += a * from[i]; }, 2.5, x, y);
  parallel_for(9, [](auto i, auto from, auto to) { to[i] = from[i]; }, x, y);
  parallel_for(9, [](auto i, auto by, auto to) { to[i] *= by[i]; }, x, z);
  parallel_for(9, [](auto i, auto p) { p[i].x += p[i].v; }, ps);
  parallel_for(
      {9, 9}, [](auto i, auto j, auto u, auto to) { to(i, j) = u(i + 1, j) + u(i, j + 1); }, grid,
      next);
  y += x * x;
  fill(y, dot(x, y) + max(x));
}

}  // namespace streams
