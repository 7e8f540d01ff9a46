#pragma once

#include <memory>
#include <optional>

#include "direct/cost.hpp"
#include "direct/engine.hpp"

namespace weft::cpu {

/// Shares of a matrix's rows.
struct WeakRows {
  /// Their diagonal entry would make a poor pivot.
  double all = 0;
  /// So would those of all their neighbours, whose elimination might otherwise mend it.
  double stranded = 0;
};

/// How to factor a sparse matrix: with which library, and in which order.
class Analysis {
 public:
  /// `kind` is one of the ABI's, and `rows` has ascending lists. It orders by minimum degree, and
  /// leaves the slower dissection to the first engine.
  Analysis(Pattern rows, std::uint32_t kind, Arithmetic arithmetic, WeakRows weak);

  [[nodiscard]] Cost cost() const;
  [[nodiscard]] bool gains_by_single_precision() const { return prefers_single_; }

  /// Whether the engine finds out for itself, from a better estimate, that its factors do not fit.
  [[nodiscard]] bool checks_own_memory() const { return library_ == Library::mumps; }
  /// Whether MUMPS is to match large entries to the diagonal.
  [[nodiscard]] bool needs_matching() const { return library_ == Library::mumps && !graph_; }

  [[nodiscard]] const Pattern& rows() const { return rows_; }
  /// Whether an engine takes only the entries on and below the diagonal.
  [[nodiscard]] bool takes_lower_triangle() const { return kind_ != WEFT_LU; }

  /// Single precision only where that is a gain.
  template <class T>
  std::unique_ptr<Engine<T>> make_engine();

  /// The engine has found the matrix not definite. False where that is to be the outcome.
  bool allow_for_indefinite();

 private:
  enum class Library { eigen, mumps };

  void order_symmetrically();
  void order_columns();
  void choose_method();
  [[nodiscard]] Fill whole_fill(Fill of_one_factor) const;
  [[nodiscard]] int levels_worth_dissecting() const;
  void dissect_where_it_pays();

  Pattern rows_;
  std::uint32_t kind_;
  const Arithmetic arithmetic_;
  const WeakRows weak_;

  /// None where the order is one for any choice of pivots.
  std::optional<Graph> graph_;
  std::vector<Node> order_;  ///< Of the graph's vertices, or else of the columns.
  Fill fill_;                ///< Of one triangular factor.
  Library library_ = Library::eigen;
  bool prefers_single_ = false;
  int levels_ = 0;  ///< Of a dissection that is still to come.
};

}  // namespace weft::cpu
