#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "weft/backend/value_types.hpp"
#include "weft/solvers/factorization.hpp"

namespace weft::detail {

/// Untyped elements on a device: columns, or a list as one column.
struct UntypedColumns {
  UntypedColumns() = default;
  template <class T>
  explicit UntypedColumns(DenseView<T> block)
      : address(block.values().weft_address()),
        element_bytes(sizeof(T)),
        rows(block.rows()),
        cols(block.cols()),
        leading_dimension(block.leading_dimension()) {}
  template <class T>
  explicit UntypedColumns(View<T> list) : UntypedColumns(DenseView(list)) {}

  Address address;
  std::int64_t element_bytes = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t leading_dimension = 0;
};

/// A square matrix in CSR form or, without row offsets, a dense one. It borrows.
struct SquareMatrix {
  template <class T, class Index>
  SquareMatrix(const Csr<T, Index>& matrix)
      : n(matrix.rows()),
        value_type(backend::ValueTraits<T>::number),
        values(matrix.values()),
        row_offsets(matrix.row_offsets()),
        columns(matrix.columns()) {}
  template <class T>
  SquareMatrix(const Dense<T>& matrix)
      : n(matrix.rows()), value_type(backend::ValueTraits<T>::number), values(matrix.view()) {}

  [[nodiscard]] bool is_dense() const { return row_offsets.element_bytes == 0; }

  std::int64_t n;
  std::uint16_t value_type;
  UntypedColumns values;
  UntypedColumns row_offsets;
  UntypedColumns columns;
};

/// The factors of a square matrix, as its device's plugin or else the host's makes them. It works
/// on the device's default stream, for one thread at a time.
class WEFT_API PluginFactors {
 public:
  enum class Site { device_first, host };

  /// Only analyses, as the first of the ABI's `kinds` that the plugin takes. The matrix must
  /// outlive the object.
  PluginFactors(const SquareMatrix& matrix, std::span<const std::uint32_t> kinds,
                Site site = Site::device_first);
  PluginFactors(const PluginFactors&) = delete;
  PluginFactors& operator=(const PluginFactors&) = delete;
  ~PluginFactors();

  [[nodiscard]] std::uint32_t kind() const { return kind_; }
  [[nodiscard]] FactorizationCost cost() const;
  /// Whether the host stands in for another device, so that each solve copies b and x.
  [[nodiscard]] bool on_host() const { return host_ != nullptr; }

  /// From the matrix's current values, which may then change. Nothing where the plugin declines.
  std::optional<weft_factor_report> factor(std::uint32_t allowed_shortcuts = 0);

  /// After a `factor` that succeeded, and for operands that fit. Only LU has an adjoint. False
  /// where the plugin declines.
  template <class T>
  bool solve(DenseView<const T> b, DenseView<T> x, bool is_adjoint = false) {
    return solve_untyped(UntypedColumns(b), UntypedColumns(x), is_adjoint);
  }

 private:
  struct HostCopy;

  bool analyse(const SquareMatrix& matrix, std::span<const std::uint32_t> kinds);
  bool solve_untyped(const UntypedColumns& b, const UntypedColumns& x, bool is_adjoint);
  bool plugin_solve(const UntypedColumns& b, const UntypedColumns& x, bool is_adjoint);

  const SquareMatrix matrix_;
  StreamState* stream_ = nullptr;  ///< The default one of the device that factors.
  std::unique_ptr<HostCopy> host_;
  std::uint32_t kind_ = WEFT_LU;
  weft_analysis analysis_{};  ///< Has no factors for a matrix without entries.
};

}  // namespace weft::detail
