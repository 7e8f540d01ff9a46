// The twelve lowest modes of a round drum. Usage: drum [PICTURE.ppm]. It draws them, and compares
// their pitches with the zeros of Bessel's functions.

#include <cstdio>

#include "picture.hpp"

int main(int argc, char** argv) try {
  const std::string name = argc > 1 ? argv[1] : "drum.ppm";
  constexpr int side = 180, across = 4, down = 3;
  constexpr double radius = 85;

  // Number the points of a grid that lie on the skin. The others stay at rest.
  std::vector<int> number(std::size_t{side} * side, -1);
  int n = 0;
  for (int point = 0; point < side * side; ++point) {
    const std::div_t at = std::div(point, side);
    if (std::hypot(at.quot - side / 2.0, at.rem - side / 2.0) < radius) number[point] = n++;
  }
  weft::HostCsr<double> laplacian{n, n};
  for (int point = 0; point < side * side; ++point) {
    if (number[point] < 0) continue;
    for (const int step : {-side, -1, 0, 1, side}) {
      if (number[point + step] < 0) continue;
      laplacian.columns.push_back(number[point + step]);
      laplacian.values.push_back(step == 0 ? 4 : -1);
    }
    laplacian.row_offsets.push_back(static_cast<int>(laplacian.values.size()));
  }

  const auto modes =
      weft::eigenpairs(weft::to_device(laplacian), {.count = std::int64_t{across} * down});

  auto picture = weft::zeros<float>({down * side, across * side});
  weft::parallel_for(
      {down * side, across * side},
      [](auto y, auto x, auto numbers, auto scale, auto vectors, auto out) {
        const auto point = numbers(y % side, x % side);
        if (weft::when(point < 0)) return;
        out(y, x) = scale * vectors(point, y / side * across + x / side);
      },
      weft::to_device(number, {side, side}), std::sqrt(n) / 2.5, modes.vectors, picture);
  write_picture(name, picture);

  // All but the round modes come twice.
  constexpr double zeros[] = {2.405, 3.832, 3.832, 5.136, 5.136, 5.520,
                              6.380, 6.380, 7.016, 7.016, 7.588, 7.588};
  bool agrees = modes.converged;
  for (int k = 0; k < across * down; ++k) {
    const double pitch = radius * std::sqrt(modes.values[k]);
    std::printf("mode %2d: %.3f, and in theory %.3f\n", k + 1, pitch, zeros[k]);
    agrees = agrees && std::abs(pitch / zeros[k] - 1) < 0.01;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
