#include "direct/mumps_instance.hpp"

#include <atomic>
#include <mutex>
#include <string>

#include "blas/blas.hpp"
#include "direct/mumps.hpp"
#include "weft/sdk/export.hpp"

namespace weft::cpu {
namespace {

struct MumpsLibrary {
  using Entry = void(void* fields);

  explicit MumpsLibrary(const PrivateLibraries& libraries) {
    if (libraries.shim() == nullptr)
      throw Error(ErrorCode::unavailable, "libweft-shim.so is not beside the plugins' folder");
    run = libraries.shim()->run;
    // The names hold the version, with which the struct changes.
    for (std::size_t type = 0; type < type_letters.size(); ++type) {
      const std::string name = type_letters[type] + std::string("mumps");
      entries[type] = libraries.load("lib" + name + WEFT_MUMPS_SUFFIX).require<Entry>(name + "_c");
    }
  }

  decltype(weft_shim_table::run) run;
  std::array<Entry*, 4> entries{};  ///< By the value types of the ABI.
  /// Only taken under a BlasInUse, so the child of a fork never finds it held.
  std::mutex turn;
  /// A call was abandoned, and has left its state half changed.
  std::atomic<bool> is_spoiled = false;
};

MumpsLibrary* mumps_beside(const BlasInUse& blas) {
  if (blas.get() == nullptr) return nullptr;
  static MumpsLibrary* const library = [&]() -> MumpsLibrary* {
    try {
      auto* const loaded = new MumpsLibrary(blas.get()->libraries());
      sdk::log(WEFT_LOG_INFO, "large sparse matrices are factored by MUMPS " MUMPS_VERSION);
      return loaded;
    } catch (const Error& error) {
      sdk::log(WEFT_LOG_INFO, std::string("factorisations go without MUMPS: ") + error.what());
      return nullptr;
    }
  }();
  return library != nullptr && !library->is_spoiled ? library : nullptr;
}

}  // namespace

bool has_mumps() { return mumps_beside(BlasInUse()) != nullptr; }

template <class T>
MumpsInstance<T>::MumpsInstance(Symmetry symmetry) {
  constexpr MUMPS_INT whole_world = -987654;  // Of its own stand-in for MPI.
  fields.comm_fortran = whole_world;
  fields.par = 1;
  fields.sym = symmetry;
  if (run(start) < 0) throw std::bad_alloc();
  for (const int stream_or_level : {1, 2, 3, 4}) icntl(stream_or_level) = 0;
}

template <class T>
MumpsInstance<T>::~MumpsInstance() {
  try_to_run(end);
}

template <class T>
bool MumpsInstance<T>::try_to_run(Job job) {
  const BlasInUse blas;
  MumpsLibrary* const library = mumps_beside(blas);
  if (library == nullptr) return false;
  const std::lock_guard lock(library->turn);
  fields.job = job;
  if (!library->is_spoiled &&
      library->run(library->entries[backend::ValueTraits<T>::number], &fields) == 0) {
    library->is_spoiled = true;
  }
  return !library->is_spoiled;
}

template <class T>
int MumpsInstance<T>::run(Job job) {
  if (!try_to_run(job)) throw LibraryGone();
  return infog(1);
}

#define INSTANTIATE(T, unused) template class MumpsInstance<T>;
WEFT_VALUE_TYPES(INSTANTIATE, )
#undef INSTANTIATE

}  // namespace weft::cpu
