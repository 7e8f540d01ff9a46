#pragma once

#include "solvers/problems.hpp"

namespace weft::test {

/// Flow in a closed square of cells, on a staggered grid. Each cell has the velocities on its far
/// faces and then its pressure, so the constraints lie among the other rows.
struct StaggeredFlow {
  enum Kind { stokes, darcy, oseen };

  /// The pressure of the first cell is left out, which pins it.
  StaggeredFlow(int cells, Kind kind) : side(cells) {
    for (int unknown = 0; unknown < 3 * side * side; ++unknown) {
      const int cell = unknown / 3;
      const int field = unknown % 3;
      const bool exists = field == 2 ? cell > 0 : coordinate(cell, field) < side - 1;
      if (exists && field == 2) constraints.push_back(problem.n);
      rows.push_back(exists ? problem.n++ : -1);
    }
    for (int cell = 0; cell < side * side; ++cell) {
      for (const int axis : {0, 1}) add_velocity(cell, axis, kind);
    }
  }

  /// Rough, on top of a constant pressure that the residual hardly shows.
  [[nodiscard]] Vector solution() const {
    Vector x = problem.rough_vector();
    for (const std::int64_t row : constraints) x[row] += 10;
    return x;
  }

  Problem<> problem;
  std::vector<std::int64_t> constraints;

 private:
  [[nodiscard]] int stride(int axis) const { return axis == 0 ? 1 : side; }
  [[nodiscard]] int coordinate(int cell, int axis) const { return cell / stride(axis) % side; }

  void add_velocity(int cell, int axis, Kind kind) {
    const int row = rows[3 * cell + axis];
    if (row < 0) return;
    for (const int step : {0, 1}) {
      const int pressure = rows[3 * (cell + step * stride(axis)) + 2];
      if (pressure < 0) continue;
      problem.add(row, pressure, 2 * step - 1);
      problem.add(pressure, row, 2 * step - 1);
    }
    if (kind == darcy) return problem.add(row, row, 2 + std::sin(cell));
    problem.add(row, row, 4);
    for (const auto& [along, step] : {std::pair{0, -1}, {0, 1}, {1, -1}, {1, 1}}) {
      const int at = coordinate(cell, along) + step;
      const int other = at < 0 || at == side ? -1 : rows[3 * (cell + step * stride(along)) + axis];
      if (other >= 0) problem.add(row, other, kind == oseen ? -1 + 0.05 * step : -1);
    }
  }

  int side;
  std::vector<int> rows;
};

}  // namespace weft::test
