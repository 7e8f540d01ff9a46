// weft_benchmark_miniapps [TEXT]: kernels as users write them, against loops vectorised by hand for
// one core. TEXT picks them by a part of their names.

#include "race.hpp"

int weft::miniapps::Race::finish() const {
  double logarithms = 0;
  for (const double ratio : ratios_) logarithms += std::log(ratio);
  if (ratios_.size() > 1) {
    std::printf("\nThe geometric mean of %zu ratios, RK4 apart, is %.2f. Its target is 1.7.\n",
                ratios_.size(), std::exp(logarithms / static_cast<double>(ratios_.size())));
  }
  return report_.exit_status();
}

int main(int argc, char** argv) try {
  using namespace weft::miniapps;
  const weft::Device cpu = weft::device("cpu");
  const weft::DeviceScope scope(cpu);
  std::printf("%s; threads: Weft %d, by hand 1\n\n", cpu.name().c_str(), cpu.compute_units());
  Race race(argc > 1 ? argv[1] : "");
  for (const auto run : {race_particles, race_walks, race_fluids, race_dense, race_stepper})
    run(race);
  return race.finish();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
