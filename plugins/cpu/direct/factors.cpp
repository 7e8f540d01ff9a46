#include "direct/factors.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <type_traits>

#include "backend/usable_memory.hpp"
#include "direct/analysis.hpp"
#include "direct/scaling.hpp"
#include "memory.hpp"
#include "weft/backend/value_types.hpp"
#include "weft/error.hpp"

namespace weft::cpu {
namespace {

/// Single precision is factored in double, which spares two more copies of Eigen's code.
template <class T>
using Wide = typename backend::ValueTraits<T>::Highest;

template <class T>
class HostFactors final : public weft_factors {
 public:
  /// `stride` is the leading dimension of a dense matrix.
  HostFactors(Analysis analysis, weft_address values, Position stride)
      : analysis_(std::move(analysis)),
        values_(pointer_to<T>(values)),
        stride_(stride),
        b_(analysis_.positions.size()),
        x_(b_.size()),
        scales_(b_.size(), 1) {}

  std::uint32_t factor() override {
    // The system would grant the memory, and then end the process for using it.
    if (bytes() > static_cast<double>(backend::usable_memory_bytes())) out_of_memory();
    try {
      if (!engine_) engine_ = Engine<Wide<T>>::make(analysis_.method, analysis_.columns);
      if (load_values()) {
        if (!is_definite()) scale_rows();
        if (engine_->factor()) return WEFT_FACTORED;
      }
    } catch (const std::bad_alloc&) {
      engine_.reset();
      out_of_memory();
    }
    return is_definite() ? WEFT_NOT_DEFINITE : WEFT_SINGULAR;
  }

  void solve(weft_address x, weft_address b) override {
    const T* given = pointer_to<T>(b);
    for (const Position position : analysis_.positions)
      b_[position] = scales_[position] * Wide<T>(*given++);
    engine_->solve(b_.data(), x_.data());
    T* result = pointer_to<T>(x);
    for (const Position position : analysis_.positions) *result++ = static_cast<T>(x_[position]);
  }

 private:
  [[nodiscard]] bool is_definite() const {
    return analysis_.method == Method::cholesky || analysis_.method == Method::definite_lu;
  }

  // Calls visit(row, column, value) for the engine's matrix.
  template <class Visit>
  void for_values(Visit visit) {
    Wide<T>* value = engine_->values();
    const Position n = std::ssize(b_);
    for (Position column = 0; column < n; ++column) {
      if (analysis_.method == Method::dense_lu) {
        for (Position row = 0; row < n; ++row) visit(row, column, *value++);
      }
      for (const Position row : analysis_.columns[column]) visit(row, column, *value++);
    }
  }

  void scale_rows() {
    scales_ = pivoting_scales(std::ssize(b_), [&](auto visit) {
      for_values([&](Position row, Position column, Wide<T> value) {
        visit(row, column, std::abs(std::real(value)) + std::abs(std::imag(value)));
      });
    });
    for_values([&](Position row, Position /*column*/, Wide<T>& value) { value *= scales_[row]; });
  }

  // False where a value is not finite, since it need not reach a pivot.
  bool load_values() {
    Wide<T>* const first = engine_->values();
    Wide<T>* next = first;
    if (analysis_.method == Method::dense_lu) {
      const Position n = std::ssize(b_);
      for (Position j = 0; j < n; ++j) next = std::copy_n(values_ + j * stride_, n, next);
    }
    for (const Position source : analysis_.sources) {
      *next++ = source >= 0 ? values_[source] : conjugate(values_[~source]);
    }
    return std::all_of(first, next, [](Wide<T> value) {
      return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
    });
  }

  static T conjugate(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return value;
    } else {
      return std::conj(value);
    }
  }

  [[nodiscard]] double bytes() const {
    const std::size_t index_bytes = analysis_.method == Method::dense_lu ? 0 : sizeof(Position);
    return analysis_.fill.entries * static_cast<double>(sizeof(Wide<T>) + index_bytes);
  }

  [[noreturn]] void out_of_memory() const {
    throw Error(ErrorCode::out_of_memory,
                "out of memory: the factors of this matrix take about " +
                    std::to_string(std::llround(std::ceil(bytes() / 1e6))) +
                    " MB (use an iterative method)");
  }

  const Analysis analysis_;
  const T* values_;
  Position stride_;
  std::vector<Wide<T>> b_;
  std::vector<Wide<T>> x_;
  std::vector<double> scales_;  // Of the rows, in their new order.
  std::unique_ptr<Engine<Wide<T>>> engine_;
};

template <class T>
weft_analysis offer(Analysis analysis, weft_address values, Position stride = 0) {
  const Fill fill = analysis.fill;
  return {.size = sizeof(weft_analysis),
          .factors = new HostFactors<T>(std::move(analysis), values, stride),
          .entries = fill.entries,
          .operations = fill.operations};
}

template <class Index>
Pattern widened_pattern(const weft_csr& matrix) {
  const Index* offsets = pointer_to<Index>(matrix.row_offsets);
  const Index* columns = pointer_to<Index>(matrix.columns);
  return {{offsets, offsets + matrix.rows + 1}, {columns, columns + matrix.entries}};
}

}  // namespace

weft_analysis analyze(const weft_csr& matrix, std::uint32_t kind) {
  if (kind != WEFT_LU && kind != WEFT_CHOLESKY) return {};
  const Pattern rows = matrix.index_bytes == 4 ? widened_pattern<std::int32_t>(matrix)
                                               : widened_pattern<std::int64_t>(matrix);
  return backend::visit_value_type(matrix.value_type, [&]<class T>(T /*type*/) {
    if (kind == WEFT_CHOLESKY) return offer<T>(analyze_cholesky(rows), matrix.values);
    const T* values = pointer_to<T>(matrix.values);
    std::vector<double> magnitudes(matrix.entries);
    for (double& magnitude : magnitudes) magnitude = std::abs(Wide<T>(*values++));
    return offer<T>(analyze_lu(rows, magnitudes), matrix.values);
  });
}

weft_analysis analyze(const weft_dense& matrix, std::uint32_t kind) {
  if (kind != WEFT_LU) return {};
  const auto n = static_cast<double>(matrix.rows);
  Analysis analysis{.method = Method::dense_lu,
                    .fill = {n * n, 2 * n * n * n / 3},
                    .positions = std::vector<Position>(matrix.rows),
                    .columns = {std::vector<Position>(matrix.rows + 1), {}}};
  std::iota(analysis.positions.begin(), analysis.positions.end(), 0);
  return backend::visit_value_type(matrix.value_type, [&]<class T>(T /*type*/) {
    return offer<T>(std::move(analysis), matrix.values, matrix.leading_dimension);
  });
}

}  // namespace weft::cpu
