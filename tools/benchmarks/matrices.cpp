#include "matrices.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "values.hpp"

namespace weft::benchmark {
namespace {

using Columns = std::vector<std::int32_t>;

/// `list(row, columns)` adds a row's columns in any order, and may repeat them.
template <class List>
HostCsr<> square_matrix(int size, List list) {
  HostCsr<> matrix{size};
  Columns columns;
  for (int row = 0; row < size; ++row) {
    columns.clear();
    list(row, columns);
    std::ranges::sort(columns);
    std::ranges::unique_copy(columns, std::back_inserter(matrix.columns));
    matrix.offsets.push_back(static_cast<std::int32_t>(matrix.columns.size()));
  }
  matrix.values = random_values(std::ssize(matrix.columns), 1);
  return matrix;
}

}  // namespace

HostCsr<> stencil_matrix(int side, int points, int block) {
  return square_matrix(side * side * side * block, [=](int row, Columns& columns) {
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      int node = row / block;
      int steps = 0;
      bool inside = true;
      for (int stride = 1, digit = 1; digit < 27; stride *= side, digit *= 3) {
        const int step = neighbour / digit % 3 - 1;
        const int place = row / block / stride % side + step;
        inside = inside && place >= 0 && place < side;
        steps += std::abs(step);
        node += step * stride;
      }
      if (!inside || (points == 7 && steps > 1)) continue;
      for (int k = 0; k < block; ++k) columns.push_back(node * block + k);
    }
  });
}

HostCsr<> band_matrix(int size, int reach) {
  std::mt19937_64 random(3);
  return square_matrix(size, [&](int row, Columns& columns) {
    std::uniform_int_distribution<int> near(std::max(row - reach, 0),
                                            std::min(row + reach, size - 1));
    columns.resize(2 + random() % 49);
    for (std::int32_t& column : columns) column = near(random);
  });
}

HostCsr<> mesh_matrix(int side) {
  std::mt19937_64 random(6);
  const int size = side * side * side;
  std::uniform_int_distribution<int> step(-2, 2);
  return square_matrix(size, [&](int row, Columns& columns) {
    columns.assign(11 + random() % 9, row);
    for (std::size_t k = 1; k < columns.size(); ++k) {
      for (const int stride : {1, side, side * side}) columns[k] += stride * step(random);
      columns[k] = std::clamp(columns[k], 0, size - 1);
    }
  });
}

HostCsr<> power_law_matrix(int size) {
  std::mt19937_64 random(4);
  std::uniform_real_distribution<double> uniform(0, 1);
  std::uniform_int_distribution<int> near(-4096, 4096);
  std::uniform_int_distribution<int> anywhere(0, size - 1);
  return square_matrix(size, [&](int row, Columns& columns) {
    columns.resize(std::lround(std::min(5 * std::pow(1 - uniform(random), -1 / 1.5), 2e4)));
    for (std::int32_t& column : columns) {
      column = random() % 4 == 0 ? anywhere(random) : (row + size + near(random)) % size;
    }
  });
}

HostCsr<> rmat_matrix(int scale) {
  const int size = 1 << scale;
  std::mt19937_64 random(5);
  Columns name(size);
  std::iota(name.begin(), name.end(), 0);
  std::ranges::shuffle(name, random);
  std::vector<Columns> edges(size);
  for (std::int64_t edge = 0; edge < std::int64_t{16} * size; ++edge) {
    int from = 0;
    int to = 0;
    for (int bit = 0; bit < scale; ++bit) {
      const auto draw = random() % 100;  // The quarters take 57, 19, 19 and 5.
      from = 2 * from + (draw >= 76);
      to = 2 * to + ((draw >= 57) ^ (draw >= 76) ^ (draw >= 95));
    }
    edges[name[from]].push_back(name[to]);
  }
  return square_matrix(size, [&](int row, Columns& columns) { columns = std::move(edges[row]); });
}

}  // namespace weft::benchmark
