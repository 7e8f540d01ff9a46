// Monte Carlo transport: a beam of particles enters a slab that scatters them evenly in all
// directions, and absorbs some. Usage: shielding [PICTURE.ppm [PARTICLES]]. It draws where they
// collide, and compares the share that comes back with Chandrasekhar's result for a thick slab.

#include <cstdio>

#include "picture.hpp"

namespace {

using weft::when;

constexpr float thickness = 12;  // In mean free paths.
constexpr float albedo = 0.9F;   // The share of collisions that scatter.
constexpr int pixels = 240;

enum Fate : int { reflected, transmitted, absorbed };

constexpr auto follow = [](auto i, auto seed, auto collisions, auto fates) {
  weft::Random random(seed, i);
  const auto uniform = [&] { return random.template uniform<float>(); };
  auto at = weft::var(i, weft::Vec<float, 2>{0, thickness / 2});  // Depth, and height.
  auto heading = weft::var(i, weft::Vec<float, 2>{1, 0});
  for ([[maybe_unused]] auto flight : weft::forever(i)) {
    at -= weft::log(uniform()) * heading;
    if (when(at[0] < 0, [&] { weft::atomic_add(fates[reflected], 1); })) return;
    if (when(at[0] >= thickness, [&] { weft::atomic_add(fates[transmitted], 1); })) return;

    const auto pixel = [](auto x) {
      return weft::min(weft::cast<int>(x / thickness * pixels), pixels - 1);
    };
    when(at[1] >= 0 && at[1] < thickness,
         [&] { weft::atomic_add(collisions(pixel(at[1]), pixel(at[0])), 1); });
    if (when(uniform() > albedo)) break;

    const auto cosine = 2 * uniform() - 1;
    const auto around = weft::cos(2 * std::numbers::pi_v<float> * uniform());
    heading = weft::Vec{cosine, weft::sqrt(1 - cosine * cosine) * around};
  }
  weft::atomic_add(fates[absorbed], 1);
};

}  // namespace

int main(int argc, char** argv) try {
  const std::string name = argc > 1 ? argv[1] : "shielding.ppm";
  const int particles = argc > 2 ? std::stoi(argv[2]) : 4'000'000;

  auto collisions = weft::zeros<int>({pixels, pixels});
  auto fates = weft::zeros<int>(3);
  weft::parallel_for("follow", particles, follow, 1, collisions, fates);

  const auto brightness = log1p(weft::cast<float>(collisions));
  write_picture(name, weft::evaluate(brightness / weft::max(brightness)));

  const std::vector<int> counts = weft::to_host(fates);
  const double back = double(counts[reflected]) / particles;
  const double exact = 1 - 1.8501 * std::sqrt(1 - albedo);  // 1.8501 is his H(1) for this albedo.
  std::printf("%s: %.4f come back, where theory gives %.4f, and %.4f pass through\n", name.c_str(),
              back, exact, double(counts[transmitted]) / particles);
  return std::abs(back - exact) < 2 / std::sqrt(particles) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
