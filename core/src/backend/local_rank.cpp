#include "local_rank.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "text.hpp"

namespace weft::backend {
namespace {

struct Launcher {
  const char* index;
  const char* count;
};

constexpr std::array mpi_launchers = {
    Launcher{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    Launcher{"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    Launcher{"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},  // Hydra, of MPICH and Intel MPI
    Launcher{"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    Launcher{"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},  // PALS again, which may set either pair
};

using detail::setting;

std::optional<int> whole_number(std::string_view text) {
  const std::optional<int> number = detail::parse_number<int>(text);
  return number >= 0 ? number : std::nullopt;
}

// Slurm lists a count for each node, and writes "4,4,3" as "4(x2),3".
std::optional<int> count_on_node(std::string_view list, int node) {
  while (!list.empty()) {
    const std::string_view entry = list.substr(0, list.find(','));
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
    const std::size_t bracket = entry.find("(x");
    std::optional<int> nodes = 1;
    if (bracket != std::string_view::npos) {
      if (!entry.ends_with(')')) return {};
      nodes = whole_number(entry.substr(bracket + 2, entry.size() - bracket - 3));
    }
    if (!nodes) return {};
    if (node < *nodes) return whole_number(entry.substr(0, bracket));
    node -= *nodes;
  }
  return {};
}

std::optional<LocalRank> rank_among(std::optional<int> count, const char* variable) {
  const std::optional<int> index = whole_number(setting(variable));
  if (!index || !count || *index >= *count) return {};
  return LocalRank{*index, *count, variable};
}

}  // namespace

std::optional<LocalRank> local_rank() {
  // These come first: an mpirun may start its helpers with srun, whose variables the ranks inherit.
  for (const Launcher& launcher : mpi_launchers) {
    if (auto rank = rank_among(whole_number(setting(launcher.count)), launcher.index)) return rank;
  }
  // A batch script has SLURM_LOCALID and SLURM_TASKS_PER_NODE too, but only srun sets the step's.
  const std::optional<int> node = whole_number(setting("SLURM_NODEID"));
  if (!node) return {};
  return rank_among(count_on_node(setting("SLURM_STEP_TASKS_PER_NODE"), *node), "SLURM_LOCALID");
}

}  // namespace weft::backend
