#pragma once

// What the plugin takes from Eigen, whose headers only one file includes.

#include <memory>

#include "direct/engine.hpp"

namespace weft::cpu {

// Orderings give the node at each place, from ascending lists.

/// AMD, of a symmetric pattern with its whole diagonal. Dense rows come last.
std::vector<Node> minimum_degree_order(const Pattern& pattern);
/// COLAMD, for LU with any choice of pivots.
std::vector<Node> column_order(const Pattern& columns);

/// A diagonal entry is a good enough pivot at this share of the largest entry beside it.
inline constexpr double diagonal_threshold = 0.01;

/// Has Eigen read the sizes of the caches now. It does so under a lock, which the child of a later
/// fork could otherwise find held.
void prepare_eigen();

/// For double precision. `places` has the place of each row in the order of elimination.
template <class T>
struct EigenEngines {
  static std::unique_ptr<Engine<T>> cholesky(const Pattern& lower_rows,
                                             const std::vector<Node>& places);
  /// `keeps_diagonal` takes the diagonal wherever it is good enough, to keep a symmetric order's
  /// fill. The factors are expected to have so many entries.
  static std::unique_ptr<Engine<T>> lu(const Pattern& rows, const std::vector<Node>& places,
                                       bool keeps_diagonal, double entries);
  static std::unique_ptr<Engine<T>> dense_lu(Node size);
};

extern template struct EigenEngines<double>;
extern template struct EigenEngines<std::complex<double>>;

}  // namespace weft::cpu
