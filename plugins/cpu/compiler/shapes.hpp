#pragma once

// How each value differs between the items that run together.

#include "compiler/program.hpp"

namespace weft::cpu::spmd {

/// The items that run together: `rows` rows of `columns` vectors, each with `lanes` neighbours in
/// the fastest dimension. Several vectors hide latency, and several rows share loads.
struct Tile {
  [[nodiscard]] int width() const { return lanes * columns; }
  [[nodiscard]] int vectors() const { return columns * rows; }
  [[nodiscard]] int items() const { return width() * rows; }

  int lanes = 1;
  int columns = 1;
  int rows = 1;
};

struct Shape {
  enum Kind : std::uint8_t {
    linear,         ///< Along a row it rises by `stride` an item, so one number stands for the row.
    likely_linear,  ///< As a clamped index is, except near an edge.
    varying,
  };

  [[nodiscard]] bool is_linear() const { return kind == linear; }
  [[nodiscard]] bool is_same_in_row() const { return is_linear() && stride == 0; }
  [[nodiscard]] bool is_uniform() const { return is_same_in_row() && !differs_by_row; }

  friend bool operator==(const Shape&, const Shape&) = default;

  Kind kind = linear;
  bool differs_by_row = false;
  std::int64_t stride = 0;
};

/// The shapes in one region. A branch or a loop is divergent where its items may part.
struct Shapes {
  [[nodiscard]] Shape operator[](Id id) const { return of[id]; }

  std::vector<Shape> of;
  std::vector<bool> is_divergent;  ///< For what opens a block.
  std::vector<bool> is_masked;     ///< For a `set` that must leave the inactive lanes as they are.

  /// Operations whose shapes are right only for some tiles, such as a comparison of the index with
  /// a bound. See `assumptions_hold` for what is taken of each.
  std::vector<Id> assumptions;
  /// The assumed value of a comparison, or of the condition of a `select`, where it has one.
  std::vector<std::optional<bool>> assumed_truth;
};

/// With a whole group as one tile. What is uniform here is computed and kept once for the group.
Shapes group_shapes(const Program& program);

/// What a tile can tell before it starts may be assumed, to be checked then.
Shapes region_shapes(const Program& program, const Shapes& of_group, Region region, Tile tile,
                     bool may_assume);

}  // namespace weft::cpu::spmd
