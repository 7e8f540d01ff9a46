// Programs read these keys. Lines may be added, never changed.

#include <sstream>

#include "cli/cli.hpp"

namespace weft::test {
namespace {

void check_keys(std::vector<std::string> command, const std::string& keys) {
  command.emplace_back("--json");
  const Outcome outcome = run_weft(command);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  const Leaves leaves = parse_json(outcome.out);
  std::istringstream words(keys);
  for (std::string key; words >> key;) CHECK_MESSAGE(leaves.contains('/' + key), key);
}

}  // namespace

TEST_CASE("each command keeps its flags and its keys" * doctest::test_suite("host")) {
  const ScratchFolder folder;
  const auto in_folder = [&](const char* name) { return (folder.path() / name).string(); };
  check_keys({"backends", "--timeout", "60"},
             "default default_reason backends/0/name backends/0/path backends/0/available "
             "backends/0/reason backends/0/devices/0/id backends/0/devices/0/name "
             "backends/0/devices/0/kind backends/0/devices/0/fp64 "
             "backends/0/devices/0/memory_bytes backends/0/devices/0/same_as");
  check_keys({"inspect", "poisson2d:3", "--image", in_folder("a.svg")},
             "rows cols entries field symmetry frobenius_norm one_norm infinity_norm empty_rows "
             "zero_diagonals row_lengths/min row_lengths/median row_lengths/max row_lengths/mean "
             "row_lengths/standard_deviation");
  check_keys(
      {"multiply", "poisson2d:3", "poisson2d:3", "-o", in_folder("c.mtx"), "--device", "cpu"},
      "rows cols entries field device multiply_seconds");
  check_keys(
      {"solve",
       "poisson2d:20",
       "--method",
       "cg",
       "--preconditioner",
       "amg",
       "--rtol",
       "1e-6",
       "--max-iterations",
       "50",
       "--local-solver",
       "ic0",
       "--device",
       "cpu",
       "--output",
       in_folder("x.mtx"),
       "--history",
       in_folder("h.csv"),
       "--plot",
       in_folder("h.svg")},
      "converged reason iterations relative_residual method preconditioner choice "
      "factored_on_host device setup_seconds solve_seconds operator_complexity "
      "levels/0/rows levels/0/entries right_hand_sides/0/converged "
      "right_hand_sides/0/reason right_hand_sides/0/iterations "
      "right_hand_sides/0/relative_residual scaled_residual "
      "right_hand_sides/0/scaled_residual "
      "attempts/0/method attempts/0/preconditioner attempts/0/regularized attempts/0/iterations "
      "attempts/0/setup_seconds attempts/0/solve_seconds attempts/0/ending attempts/0/reason "
      "right_hand_sides/0/attempts/0/ending");
  check_keys({"conformance", "--device", "cpu", "--only", "sparse.", "--quick"},
             "device passed failed unsupported checks/0/name checks/0/outcome");
  check_keys({"bench", "--device", "cpu", "--size", "8"},
             "device precision size results/0/name results/0/seconds results/0/bytes_per_second "
             "results/0/share_of_copy");
}

}  // namespace weft::test
