#pragma once

#include <cstdint>

namespace weft::benchmark {

// Each runs on the default device, prints a table, and tells whether all results were right.

/// Time and peak memory at ten times the entries, over those at `entries`.
bool scaling_case(std::int64_t entries);
/// The generic SpMV on an arrow against a band, at both of those sizes.
bool arrow_case(std::int64_t entries);

}  // namespace weft::benchmark
