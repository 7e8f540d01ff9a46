#pragma once

#include <memory>

#include "direct/engine.hpp"

namespace weft::cpu {

/// Loads it at the first call. False where the plugin was built without it, where it is not
/// installed, and where the BLAS cannot be used.
bool has_mumps();

struct MumpsProblem {
  /// One of the ABI's. For all but LU the pattern is the lower triangle.
  std::uint32_t kind;
  const Pattern& rows;
  /// Of each row, in the order of elimination. With none, MUMPS matches large entries to the
  /// diagonal and then orders the matrix itself.
  std::vector<Node> places;
};

template <class T>
std::unique_ptr<Engine<T>> mumps_engine(const MumpsProblem& problem);

}  // namespace weft::cpu
