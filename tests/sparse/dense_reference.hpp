#pragma once

// The reference of the property tests: dense arithmetic on the host. Values are small whole
// numbers, so every result is exact in any order and in any of the types.

#include <complex>
#include <cstdlib>
#include <random>
#include <span>
#include <weft/sparse/csr.hpp>

#include "support/narrowed.hpp"
#include "support/support.hpp"

namespace weft::test {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

template <class T>
Array<T> upload(const Numbers& numbers) {
  std::vector<T> values;
  for (const Number z : numbers) values.push_back(narrowed<T>(z));
  return to_device(values);
}

Numbers download(const auto& array) {
  const auto values = to_host(array);
  return {values.begin(), values.end()};
}

struct HostMatrix {
  HostMatrix(int row_count, int column_count)
      : rows(row_count),
        cols(column_count),
        values(std::size_t{1} * rows * cols),
        stored(values.size()) {}

  [[nodiscard]] Number operator()(int i, int j) const { return values[j * rows + i]; }
  [[nodiscard]] bool has(int i, int j) const { return stored[j * rows + i]; }
  void add(int i, int j, Number value) {
    values[j * rows + i] += value;
    stored[j * rows + i] = true;
  }

  /// Calls `visit(i, j, value)` for the stored entries, row by row.
  void for_each(auto visit) const {
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < cols; ++j) {
        if (has(i, j)) visit(i, j, (*this)(i, j));
      }
    }
  }

  [[nodiscard]] HostMatrix transposed(bool conjugate = false) const {
    HostMatrix result(cols, rows);
    for_each([&](int i, int j, Number z) { result.add(j, i, conjugate ? std::conj(z) : z); });
    return result;
  }

  [[nodiscard]] HostMatrix times(const HostMatrix& other) const {
    HostMatrix result(rows, other.cols);
    for_each([&](int i, int k, Number z) {
      for (int j = 0; j < other.cols; ++j) {
        if (other.has(k, j)) result.add(i, j, z * other(k, j));
      }
    });
    return result;
  }

  /// Compressed rows.
  struct Arrays {
    bool operator==(const Arrays&) const = default;

    template <class M>
    [[nodiscard]] M on_device(int width) const {
      using Index = typename M::index_type;
      return {offsets.size() - 1, width,
              to_device(std::vector<Index>(offsets.begin(), offsets.end())),
              to_device(std::vector<Index>(columns.begin(), columns.end())),
              upload<typename M::value_type>(values)};
    }

    std::vector<std::int64_t> offsets;
    std::vector<std::int64_t> columns;
    Numbers values;
  };

  [[nodiscard]] Arrays arrays() const {
    Arrays result{std::vector<std::int64_t>(rows + 1)};
    for_each([&](int i, int j, Number z) {
      ++result.offsets[i + 1];
      result.columns.push_back(j);
      result.values.push_back(z);
    });
    for (int i = 0; i < rows; ++i) result.offsets[i + 1] += result.offsets[i];
    return result;
  }

  template <class M>
  [[nodiscard]] M on_device() const {
    return arrays().on_device<M>(cols);
  }

  int rows;
  int cols;
  Numbers values;  // Column-major.
  std::vector<bool> stored;
};

HostMatrix::Arrays arrays_of(const auto& offsets, const auto& indices, const auto& values) {
  const auto starts = to_host(offsets);
  const auto places = to_host(indices);
  return {{starts.begin(), starts.end()}, {places.begin(), places.end()}, download(values)};
}

/// The same shape, the same stored positions and the same values.
template <class T, class Index>
bool same(const Csr<T, Index>& matrix, const HostMatrix& expected) {
  return matrix.rows() == expected.rows && matrix.cols() == expected.cols &&
         arrays_of(matrix.row_offsets(), matrix.columns(), matrix.values()) == expected.arrays();
}

struct Shape {
  const char* name;
  int rows;
  int cols;
  int percent;
  int full_row = -1;
};

// On a GPU, 40 entries are too many for one work item, and the full matrix's rows take lanes.
inline constexpr Shape shapes[] = {{"0 x 0", 0, 0, 0},         {"0 x 3", 0, 3, 0},
                                   {"3 x 0", 3, 0, 0},         {"no entries", 4, 3, 0},
                                   {"1 x n", 1, 37, 60},       {"n x 1", 37, 1, 60},
                                   {"empty lines", 23, 19, 7}, {"one full row", 11, 40, 4, 7},
                                   {"full", 9, 21, 100}};

class Dice {
 public:
  Dice(unsigned seed, bool complex) : engine_(seed), complex_(complex) {}

  int below(int limit) { return static_cast<int>(engine_() % limit); }
  Number number() {
    const int real = below(9) - 4;
    return Number(real, complex_ ? below(9) - 4 : 0);
  }
  Numbers numbers(int count) {
    Numbers drawn(count);
    for (Number& z : drawn) z = number();
    return drawn;
  }
  HostMatrix matrix(const Shape& shape) {
    HostMatrix drawn(shape.rows, shape.cols);
    for (int i = 0; i < shape.rows; ++i) {
      for (int j = 0; j < shape.cols; ++j) {
        if (below(100) < shape.percent || i == shape.full_row) drawn.add(i, j, number());
      }
    }
    return drawn;
  }

 private:
  std::mt19937 engine_;
  bool complex_;
};

/// Calls `check(dice, shape)` for each shape, with dice for the values of the matrix type M. Where
/// a device is slow, WEFT_TEST_FEW_SHAPES leaves the last two, which reach every kernel.
template <class M>
void for_each_shape(auto check) {
  unsigned seed = 0;
  const bool few = std::getenv("WEFT_TEST_FEW_SHAPES") != nullptr;
  for (const Shape& shape : std::span(shapes).last(few ? 2 : std::size(shapes))) {
    ++seed;
    INFO(std::string(shape.name), ", seed ", seed);
    Dice dice(seed, detail::is_complex<typename M::value_type>);
    check(dice, shape);
  }
}

using Float32 = Csr<float>;
using Float64 = Csr<float, std::int64_t>;
using Double32 = Csr<double>;
using Double64 = Csr<double, std::int64_t>;
using ComplexFloat32 = Csr<std::complex<float>>;
using Complex32 = Csr<Number>;
using Complex64 = Csr<Number, std::int64_t>;

}  // namespace weft::test

// Named by their values and the bits of their indices.
TYPE_TO_STRING_AS("float_32", weft::test::Float32);
TYPE_TO_STRING_AS("float_64", weft::test::Float64);
TYPE_TO_STRING_AS("double_32", weft::test::Double32);
TYPE_TO_STRING_AS("double_64", weft::test::Double64);
TYPE_TO_STRING_AS("complex_float_32", weft::test::ComplexFloat32);
TYPE_TO_STRING_AS("complex_32", weft::test::Complex32);
TYPE_TO_STRING_AS("complex_64", weft::test::Complex64);

#define EVERY_MATRIX Float32, Float64, Double32, Double64, ComplexFloat32, Complex32, Complex64
