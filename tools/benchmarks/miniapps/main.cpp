// weft_benchmark_miniapps [TEXT [DEVICE [small]]]: kernels as users write them, against loops
// vectorised by hand for one core, or against CUDA. TEXT picks them by a part of their names, or is
// "all". With "small" a card only checks their results, at the sizes for one core.

#include "race.hpp"

const weft::ExternalKernel& weft::miniapps::Race::kernel_named(const std::string& name) {
  static constexpr const char* source =
#include "kernels.inc"
      ;
  return kernels_.try_emplace(name, default_device(), "cuda", source, name).first->second;
}

int weft::miniapps::Race::finish() const {
  double logarithms = 0;
  for (const double ratio : ratios_) logarithms += std::log(ratio);
  if (ratios_.size() > 1 && !is_on_card()) {
    std::printf("\nThe geometric mean of %zu ratios, RK4 apart, is %.2f. Its target is 1.7.\n",
                ratios_.size(), std::exp(logarithms / static_cast<double>(ratios_.size())));
  }
  return report_.exit_status();
}

int main(int argc, char** argv) try {
  using namespace weft::miniapps;
  const weft::Device device = weft::device(argc > 2 ? argv[2] : "cpu");
  const weft::DeviceScope scope(device);
  std::printf("%s; compute units: %d\n\n", device.name().c_str(), device.compute_units());
  const std::string wanted = argc > 1 ? argv[1] : "all";
  Race race(wanted == "all" ? "" : wanted, argc > 3);
  for (const auto run : {race_particles, race_walks, race_fluids, race_dense, race_stepper})
    run(race);
  return race.finish();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
