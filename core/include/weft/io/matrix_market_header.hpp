#pragma once

#include <cstdint>

namespace weft {

/// What the banner and the size line of a Matrix Market file say. New fields go at the end.
struct MatrixMarketHeader {
  enum class Object { matrix, vector };
  enum class Format { coordinate, array };
  enum class Field { real, integer, complex, pattern };
  enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

  Object object = Object::matrix;
  Format format = Format::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t cols = 0;  ///< 1 for a vector.
  /// The entries that the file lists, before symmetry is expanded and repeats are summed.
  std::int64_t entries_declared = 0;
};

}  // namespace weft
