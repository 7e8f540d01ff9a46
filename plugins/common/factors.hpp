#pragma once

#include <cstdint>
#include <optional>

#include "weft/backend/abi.h"
#include "weft/error.hpp"

/// A set of factors, behind both the ABI's simple entries and its full ones.
struct weft_factors {
  weft_factors(std::int64_t row_count, std::uint16_t type) : rows(row_count), value_type(type) {}
  weft_factors(const weft_factors&) = delete;
  weft_factors& operator=(const weft_factors&) = delete;
  virtual ~weft_factors() = default;

  virtual std::optional<weft_factor_report> factor_with_shortcuts(std::uint32_t allowed) = 0;
  virtual bool solve_columns(std::uint32_t operation, const weft_dense& x, const weft_dense& b) = 0;

  std::optional<std::uint32_t> factor() {
    const auto report = factor_with_shortcuts(0);
    return report ? std::optional(report->outcome) : std::nullopt;
  }

  void solve(weft_address x, weft_address b) {
    const auto column = [&](weft_address values) {
      return weft_dense{sizeof(weft_dense), value_type, 0, rows, 1, rows, values};
    };
    if (!solve_columns(WEFT_PLAIN, column(x), column(b))) {
      throw weft::Error(weft::ErrorCode::unavailable,
                        "the solver's library refused the solve, or is gone: factor again");
    }
  }

  const std::int64_t rows;
  const std::uint16_t value_type;
};
