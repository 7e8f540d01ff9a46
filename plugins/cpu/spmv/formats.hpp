#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "spmv/block_schedule.hpp"

namespace weft::cpu {

/// A matrix in one layout, with the products from that. Every format gives the same bits.
template <class T>
class Format {
 public:
  Format() = default;
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;
  virtual ~Format() = default;

  /// Copies those that the matrix has now, if it keeps a copy. It allocates nothing.
  virtual void take_values() = 0;
  virtual void multiply(const BlockProduct<T>& product, ProductState& state) = 0;
  /// Completes "the matrix ...".
  [[nodiscard]] virtual std::string description() const = 0;
};

/// Reads the matrix's own arrays.
template <class T, class Index>
std::unique_ptr<Format<T>> make_csr_format(const CsrView<T, Index>& matrix);

/// In a layout that multiplies faster than CSR and takes no more bytes, and without values yet.
/// Null where there is none.
template <class T>
std::unique_ptr<Format<T>> make_copy(const CsrView<T, std::int32_t>& matrix);

/// The same, after narrowing the indices to 32 bits. For that the rows go in parts of up to
/// `most_entries`.
template <class T>
std::unique_ptr<Format<T>> make_copy(const CsrView<T, std::int64_t>& matrix,
                                     std::int64_t most_entries = std::int64_t{1} << 30);

}  // namespace weft::cpu
