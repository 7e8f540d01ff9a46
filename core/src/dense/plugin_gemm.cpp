#include "dense/plugin_gemm.hpp"

#include "runtime/counters.hpp"
#include "runtime/fork.hpp"
#include "runtime/profile.hpp"
#include "runtime/recording.hpp"

namespace weft::detail {
namespace {

template <class T>
weft_dense dense_to_abi(DenseView<const T> matrix) {
  return {.size = sizeof(weft_dense),
          .value_type = abi_value_type<T>,
          .rows = matrix.rows(),
          .cols = matrix.cols(),
          .leading_dimension = matrix.leading_dimension(),
          .values = to_abi(matrix.values().weft_address())};
}

bool offer_gemm(StreamState& stream, const weft_gemm& product) {
  // A BLAS has locks of its own, which the child of a fork must not find held.
  const ForkDelay delay;
  Profiled profiled(stream, "plugin dense product");
  if (!stream.context.gemm(stream.handle, product)) {
    profiled.discard();
    return false;
  }
  count(&Counters::plugin_products);
  return true;
}

}  // namespace

template <class T>
bool plugin_gemm(Place place, T alpha, DenseView<const T> matrix, Operation operation,
                 DenseView<const T> x, T beta, DenseView<T> y) {
  if (x.rows() == 0 || y.rows() == 0 || y.cols() == 0) return false;
  Allocation* const result = y.values().weft_address().allocation;
  StreamState& stream = use_together(place, {matrix.values().weft_address().allocation,
                                             x.values().weft_address().allocation, result});
  const std::uint32_t abi_operation = operation == Operation::plain ? WEFT_PLAIN
                                      : operation == Operation::transpose
                                          ? WEFT_TRANSPOSE
                                          : WEFT_CONJUGATE_TRANSPOSE;
  const auto offer = [&stream, result, abi_operation, alpha, beta, abi_a = dense_to_abi<T>(matrix),
                      abi_x = dense_to_abi<T>(x), abi_y = dense_to_abi<T>(y)] {
    result->mark_written();
    return offer_gemm(stream,
                      {sizeof(weft_gemm), abi_operation, &alpha, &beta, &abi_a, &abi_x, &abi_y});
  };
  return Recording::of(stream) == nullptr ? offer() : Recording::call_if_accepted(stream, offer);
}

#define INSTANTIATE(T)                                                                      \
  template bool plugin_gemm(Place, T, DenseView<const T>, Operation, DenseView<const T>, T, \
                            DenseView<T>);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft::detail
