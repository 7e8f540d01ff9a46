#pragma once

// Sums of a matrix's value types over all ranks. Each is collective, and costs one rank nothing.

#include "partitioned/communicator_state.hpp"
#include "sparse/scaled_norm.hpp"

namespace weft::detail {

/// In place, with one reduction.
template <class T>
void sum_over_ranks(const Communicator& communicator, std::span<T> values);

/// The same for values on a device, for which the host waits.
template <class T>
void sum_over_ranks(const Communicator& communicator, View<T> values);

/// That as a function, for the layers that know no ranks.
template <class T>
auto summing_over(const Communicator& communicator) {
  return [communicator](View<T> values) { sum_over_ranks(communicator, values); };
}

template <class T>
ScaledNorm<RealOf<T>> norm_over_ranks(const Communicator& communicator, View<const T> elements);

}  // namespace weft::detail
