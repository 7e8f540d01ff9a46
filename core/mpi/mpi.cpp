#include "weft/mpi.hpp"

#include <cstdlib>
#include <string_view>

#include "mpi_transport.hpp"
#include "weft/error.hpp"

namespace weft::mpi {
namespace {

bool holds(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

[[noreturn]] void refuse(const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, "mpi: " + cause);
}

std::string_view gpu_setting() {
  const char* value = std::getenv("WEFT_MPI_GPU_AWARE");
  return value != nullptr ? value : "";
}

}  // namespace

Communicator communicator(MPI_Comm ranks, const Options& options) {
  if (!holds(MPI_Initialized) || holds(MPI_Finalized)) {
    refuse("MPI is not running (call MPI_Init first, or take weft::mpi::world)");
  }
  if (ranks == MPI_COMM_NULL) refuse("the communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  MPI_Comm_test_inter(ranks, &joins_two_groups);
  if (joins_two_groups != 0) refuse("it takes no intercommunicator (merge its groups first)");

  Options settled = options;
  const std::string_view setting = gpu_setting();
  if (!settled.gpu_aware && !setting.empty()) settled.gpu_aware = setting == "1";
  Communicator made(std::make_unique<MpiTransport>(ranks, settled));
  made.together([&] {
    if (setting.empty() || setting == "0" || setting == "1") return;
    refuse("WEFT_MPI_GPU_AWARE is '" + std::string(setting) + "', but it takes 1 or 0");
  });
  return made;
}

Communicator world(const Options& options) {
  if (!holds(MPI_Initialized)) {
    // Weft's own threads make no calls of MPI, but any of the program's may call Weft.
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    std::atexit([] {
      if (!holds(MPI_Finalized)) MPI_Finalize();
    });
    if (provided < MPI_THREAD_FUNNELED)
      refuse("this MPI allows no threads in a process, and Weft has some");
  }
  return communicator(MPI_COMM_WORLD, options);
}

}  // namespace weft::mpi

/// For the CLI, which loads this library only when it is asked for MPI.
extern "C" WEFT_MPI_API void weft_mpi_world(weft::Communicator* to) { *to = weft::mpi::world(); }
