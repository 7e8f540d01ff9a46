// random_kernels [SEED [COUNT]] runs COUNT random programs natively and on the default device, and
// compares the results. Kernels take the seeds from SEED on, and each holds several programs.

#include <iostream>
#include <optional>

#include "random/coverage.hpp"
#include "random/difference.hpp"
#include "random/run.hpp"

namespace weft::test {
namespace {

// So many programs must between them use all of the IR.
constexpr std::int64_t usual_count = 180;

bool agrees(const Batch& batch, Device tested, Coverage& coverage) {
  std::optional<Difference> difference;
  try {
    const Results results = run_batch(batch, tested);
    coverage.add(results.kernel);
    difference = compare_results(run_batch(batch, device("cpu")), results);
    if (!difference) return true;
    std::cout << "seed " << batch.seed << ", program " << difference->program << " differs on "
              << tested.id() << ": " << difference->text
              << to_text(batch.programs.at(difference->program)) << '\n';
  } catch (const std::exception& error) {
    std::cout << "seed " << batch.seed << " fails: " << error.what() << '\n';
  }
  std::cout << "repeat it with: WEFT_DUMP=1 random_kernels " << batch.seed << " 1\n";
  return false;
}

bool run_programs(std::uint64_t first_seed, std::int64_t count) {
  const Device tested = default_device();
  Coverage coverage;
  std::int64_t programs = 0;
  std::uint64_t kernels = 0;
  for (; programs < count; ++kernels) {
    const Batch batch = generate(first_seed + kernels);
    if (!agrees(batch, tested, coverage)) return false;
    programs += std::ssize(batch.programs);
  }
  std::cout << programs << " programs in " << kernels << " kernels from seed " << first_seed
            << " agree between the native mode and " << tested.id() << " (" << tested.name()
            << ")\n";
  const std::string missing = coverage.missing(tested.subgroup_width() > 1);
  std::cout << (missing.empty() ? "they reach every operation and nesting"
                                : "not reached:" + missing)
            << '\n';
  return missing.empty() || count < usual_count;
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) try {
  const std::uint64_t seed = argc > 1 ? std::stoull(argv[1]) : 0;
  return weft::test::run_programs(seed, argc > 2 ? std::stoll(argv[2]) : weft::test::usual_count)
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\nusage: random_kernels [SEED [COUNT]]\n";
  return 2;
}
