#pragma once

#include <cstdint>
#include <vector>

#include "matrices.hpp"
#include "values.hpp"
#include "weft/dense/dense.hpp"
#include "weft/sparse/multiply.hpp"

namespace weft::benchmark {

/// Y = A X for 8 columns, as one product and as one for each column. Each way has its own Y.
class BlockProducts {
 public:
  explicit BlockProducts(const HostCsr<>& host)
      : host_(host),
        matrix_(host.on_device()),
        x_(host.cols, columns, to_device(random_values(host.cols * columns, 2))),
        together_(Dense<double>::zeros(host.rows(), columns)),
        in_turn_(Dense<double>::zeros(host.rows(), columns)) {}

  void together() { multiply(1.0, matrix_, x_, 0.0, together_); }
  void in_turn() {
    for (std::int64_t j = 0; j < columns; ++j) {
      multiply(1.0, matrix_, x_.column(j), 0.0, in_turn_.column(j));
    }
  }

  /// Once more into fresh memory, since an early product could have left the right Y.
  [[nodiscard]] bool are_right() {
    together_ = Dense<double>::zeros(host_.rows(), columns);
    together();
    const std::vector<double> expected = host_.times_block(to_host(x_.values()));
    return agree(to_host(together_.values()), expected, 1e-12) &&
           agree(to_host(in_turn_.values()), expected, 1e-12);
  }

 private:
  static constexpr std::int64_t columns = 8;

  const HostCsr<>& host_;
  Csr<double> matrix_;
  Dense<double> x_;
  Dense<double> together_;
  Dense<double> in_turn_;
};

}  // namespace weft::benchmark
