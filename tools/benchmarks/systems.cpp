#include "systems.hpp"

#include <array>
#include <cmath>
#include <random>

#include "values.hpp"

namespace weft::benchmark {
namespace {

using Point = std::array<double, 3>;
using Node = std::array<int, 3>;

/// Sums entries between neighbours of a box of nodes, each with `block` unknowns.
class BoxAssembly {
 public:
  BoxAssembly(Node nodes, int block)
      : nodes_(nodes), block_(block), sums_(count() * neighbours * block * block) {}

  [[nodiscard]] std::int64_t count() const {
    return std::int64_t{nodes_[0]} * nodes_[1] * nodes_[2];
  }
  [[nodiscard]] int number(Node at) const {
    return (at[0] * nodes_[1] + at[1]) * nodes_[2] + at[2];
  }
  [[nodiscard]] Node node(int number) const {
    return {number / nodes_[2] / nodes_[1], number / nodes_[2] % nodes_[1], number % nodes_[2]};
  }

  void add(Node from, Node to, double value, int i = 0, int j = 0) {
    const int neighbour = 9 * (to[0] - from[0]) + 3 * (to[1] - from[1]) + to[2] - from[2] + 13;
    sums_[place(number(from), i, neighbour, j)] += value;
  }

  /// The matrix of the nodes that are not `held`.
  template <class Held>
  [[nodiscard]] HostCsr<> matrix(Held held) const {
    std::vector<int> first_unknown(count(), -1);
    HostCsr<> made;
    for (int at = 0; at < count(); ++at) {
      if (!held(node(at))) first_unknown[at] = std::exchange(made.cols, made.cols + block_);
    }
    for (int row = 0; row < count() * block_; ++row) {
      const int at = row / block_;
      if (first_unknown[at] < 0) continue;
      for (int entry = 0; entry < neighbours * block_; ++entry) {
        const int neighbour = entry / block_;
        const double value = sums_[place(at, row % block_, neighbour, entry % block_)];
        if (value == 0) continue;
        const int other =
            at + number({neighbour / 9 - 1, neighbour / 3 % 3 - 1, neighbour % 3 - 1});
        if (first_unknown[other] < 0) continue;
        made.columns.push_back(first_unknown[other] + entry % block_);
        made.values.push_back(value);
      }
      made.offsets.push_back(static_cast<std::int32_t>(made.columns.size()));
    }
    return made;
  }

 private:
  static constexpr int neighbours = 27;

  [[nodiscard]] std::int64_t place(std::int64_t at, int i, int neighbour, int j) const {
    return ((at * block_ + i) * neighbours + neighbour) * block_ + j;
  }

  Node nodes_;
  int block_;
  std::vector<double> sums_;
};

double dot_points(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

struct Tetrahedron {
  std::array<Node, 4> nodes;
  std::array<Point, 4> gradients;  ///< of its linear basis functions
  double volume;
};

Tetrahedron tetrahedron(const std::array<Node, 4>& nodes, const std::array<Point, 4>& corners) {
  std::array<Point, 3> edges{};
  for (int k = 0; k < 9; ++k) edges[k / 3][k % 3] = corners[k / 3 + 1][k % 3] - corners[0][k % 3];
  std::array<Point, 3> normals{};
  for (int k = 0; k < 9; ++k) {
    const Point& u = edges[(k / 3 + 1) % 3];
    const Point& v = edges[(k / 3 + 2) % 3];
    normals[k / 3][k % 3] = u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3];
  }
  const double determinant = dot_points(edges[0], normals[0]);
  Tetrahedron made{nodes, {}, std::abs(determinant) / 6};
  for (int k = 0; k < 9; ++k) {
    made.gradients[k / 3 + 1][k % 3] = normals[k / 3][k % 3] / determinant;
    made.gradients[0][k % 3] -= normals[k / 3][k % 3] / determinant;
  }
  return made;
}

/// Calls `couple(element, a, b)` for each pair of corners of the six tetrahedra in every cell.
template <class Couple>
void for_each_coupling(const BoxAssembly& box, Node cells, Couple couple) {
  constexpr double distortion = 0.15;
  const std::vector<double> shifts = random_values(3 * box.count(), 6);
  const auto position = [&](Node at) {
    Point point{};
    for (int k = 0; k < 3; ++k) point[k] = at[k] + distortion * shifts[3 * box.number(at) + k];
    return point;
  };
  for (int number = 0; number < box.count(); ++number) {
    const Node origin = box.node(number);
    if (origin[0] == cells[0] || origin[1] == cells[1] || origin[2] == cells[2]) continue;
    Node axes{0, 1, 2};
    do {
      std::array<Node, 4> nodes{origin};
      std::array<Point, 4> corners{position(origin)};
      for (int k = 0; k < 3; ++k) {
        nodes[k + 1] = nodes[k];
        ++nodes[k + 1][axes[k]];
        corners[k + 1] = position(nodes[k + 1]);
      }
      const Tetrahedron element = tetrahedron(nodes, corners);
      for (int pair = 0; pair < 16; ++pair) couple(element, pair / 4, pair % 4);
    } while (std::ranges::next_permutation(axes).found);
  }
}

/// Gaussian with unit variance, and correlated along the first two axes.
std::vector<double> layered_field(const BoxAssembly& box) {
  constexpr Point correlation{0.8, 0.9, 0.3};
  std::mt19937_64 random(7);
  std::normal_distribution<double> normal;
  std::vector<double> field(box.count());
  for (double& value : field) value = normal(random);
  for (int axis = 0; axis < 3; ++axis) {
    const double kept = correlation[axis];
    for (int at = 0; at < box.count(); ++at) {
      Node before = box.node(at);
      if (--before[axis] < 0) continue;
      field[at] = kept * field[box.number(before)] + std::sqrt(1 - kept * kept) * field[at];
    }
  }
  return field;
}

}  // namespace

HostCsr<> porous_flow(int n) {
  const Node cells{n, 2 * n, n / 3};
  constexpr Point face_over_distance{1, 4, 10};
  BoxAssembly box(cells, 1);
  std::vector<double> permeability = layered_field(box);
  for (double& value : permeability) value = std::exp(3 * value);
  for (int number = 0; number < box.count(); ++number) {
    const Node here = box.node(number);
    if (here[0] % (cells[0] - 1) == 0 && here[1] % (cells[1] - 1) == 0) {
      box.add(here, here, permeability[number]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      Node next = here;
      if (++next[axis] == cells[axis]) continue;
      const double flux = 2 * face_over_distance[axis] /
                          (1 / permeability[number] + 1 / permeability[box.number(next)]);
      box.add(here, here, flux);
      box.add(next, next, flux);
      box.add(here, next, -flux);
      box.add(next, here, -flux);
    }
  }
  return box.matrix([](Node /*at*/) { return false; });
}

HostCsr<> triangular_poisson(int n) {
  constexpr double distortion = 0.3;
  BoxAssembly box({1, n + 1, n + 1}, 1);
  const std::vector<double> shifts = random_values(2 * box.count(), 8);
  const auto position = [&](Node at) {
    const int first = 2 * box.number(at);
    return std::complex(at[1] + distortion * shifts[first], at[2] + distortion * shifts[first + 1]);
  };
  const auto add_triangle = [&](const std::array<Node, 3>& corners) {
    const auto opposite = [&](int k) {
      return position(corners[(k + 1) % 3]) - position(corners[(k + 2) % 3]);
    };
    const double area = std::abs(std::imag(std::conj(opposite(0)) * opposite(1))) / 2;
    for (int pair = 0; pair < 9; ++pair) {
      box.add(corners[pair / 3], corners[pair % 3],
              std::real(std::conj(opposite(pair / 3)) * opposite(pair % 3)) / (4 * area));
    }
  };
  for (int cell = 0; cell < n * n; ++cell) {
    const int i = cell / n;
    const int j = cell % n;
    std::array<Node, 4> around{{{0, i, j}, {0, i + 1, j}, {0, i + 1, j + 1}, {0, i, j + 1}}};
    const auto diagonal = [&](int k) {
      return std::abs(position(around[k]) - position(around[k + 2]));
    };
    if (diagonal(1) < diagonal(0)) std::ranges::rotate(around, around.begin() + 1);
    add_triangle({around[0], around[1], around[2]});
    add_triangle({around[0], around[2], around[3]});
  }
  return box.matrix([n](Node at) { return at[1] % n == 0 || at[2] % n == 0; });
}

HostCsr<> tetrahedral_poisson(int n) {
  BoxAssembly box({n + 1, n + 1, n + 1}, 1);
  for_each_coupling(box, {n, n, n}, [&](const Tetrahedron& element, int a, int b) {
    box.add(element.nodes[a], element.nodes[b],
            element.volume * dot_points(element.gradients[a], element.gradients[b]));
  });
  return box.matrix([n](Node at) { return at[0] % n == 0 || at[1] % n == 0 || at[2] % n == 0; });
}

HostCsr<> tetrahedral_beam(int n) {
  constexpr double lambda = 1.5;  // With a shear modulus of 1, Poisson's ratio is 0.3.
  BoxAssembly box({4 * n + 1, n + 1, n + 1}, 3);
  for_each_coupling(box, {4 * n, n, n}, [&](const Tetrahedron& element, int a, int b) {
    const Point& u = element.gradients[a];
    const Point& v = element.gradients[b];
    for (int k = 0; k < 9; ++k) {
      const int i = k / 3;
      const int j = k % 3;
      const double stiffness = lambda * u[i] * v[j] + u[j] * v[i] + (i == j ? dot_points(u, v) : 0);
      box.add(element.nodes[a], element.nodes[b], element.volume * stiffness, i, j);
    }
  });
  return box.matrix([](Node at) { return at[0] == 0; });
}

}  // namespace weft::benchmark
