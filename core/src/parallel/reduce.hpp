#pragma once

#include "kernel/dispatch.hpp"
#include "weft/parallel/parallel_reduce.hpp"

namespace weft::detail {

/// The first stage of a reduction over one or more items, on a native device. Its caller gives the
/// slot of the partial results its memory, for one result of each unit.
Work native_reduction(const Call& call, std::int64_t items, const Reduction& reduction);

}  // namespace weft::detail
