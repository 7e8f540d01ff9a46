#pragma once

// A fixed model of one core, by which libraries, orderings and precisions are chosen. Only its
// ratios matter, and they hold roughly on any processor with vector units.

#include "direct/fill.hpp"

namespace weft::cpu {

/// Of a factorisation. Its entries and operations are of the matrix's value type.
struct Cost {
  Fill fill;
  double bytes = 0;
  double seconds = 0;
};

/// What the values are to the model.
struct Arithmetic {
  [[nodiscard]] double real_operations() const { return is_complex ? 4 : 1; }
  /// In double precision.
  [[nodiscard]] double bytes() const { return is_complex ? 16 : 8; }

  /// Single precision halves the time of factoring, and refinement then takes about four more
  /// solves, each as long as 30 operations for every 8 bytes of the factors. It must promise to
  /// gain about twice that, since it may also fail.
  [[nodiscard]] bool gains_by_single_precision(const Fill& fill) const {
    constexpr double least_operations_per_byte = 60;
    return fill.operations * real_operations() > least_operations_per_byte * fill.entries * bytes();
  }

  /// In the BLAS, with the best precision.
  [[nodiscard]] double seconds_of_blas(const Fill& fill) const {
    constexpr double operations_per_second = 27e9;
    constexpr double bytes_per_second = 1e9;  // They are cleared, added up and copied.
    const double seconds = fill.operations * real_operations() / operations_per_second +
                           fill.entries * bytes() / bytes_per_second;
    return gains_by_single_precision(fill) ? seconds / 2 : seconds;
  }

  [[nodiscard]] double seconds_of_mumps(const Fill& fill, Node rows) const {
    constexpr double seconds_to_start = 2e-3;
    constexpr double seconds_per_row = 7e-7;
    return seconds_to_start + seconds_per_row * rows + seconds_of_blas(fill);
  }

  /// Its Cholesky has no supernodes, and its LU has them without wide vectors.
  [[nodiscard]] double seconds_of_eigen(const Fill& fill, bool is_cholesky) const {
    const double operations_per_second = is_cholesky ? 2.2e9 : 6e9;
    const double seconds_per_entry = is_cholesky ? 1.2e-8 : 4e-8;
    return fill.operations * real_operations() / operations_per_second +
           fill.entries * seconds_per_entry;
  }

  bool is_complex;
};

/// METIS takes about as long for each level of a dissection.
inline double seconds_for_a_level(const Graph& graph) {
  constexpr double seconds_per_vertex = 2.8e-7;
  constexpr double seconds_per_edge = 2.7e-8;
  return seconds_per_vertex * graph.size() +
         seconds_per_edge * static_cast<double>(graph.neighbours.entries());
}

}  // namespace weft::cpu
