#include "dense/products.hpp"

#include "host_block.hpp"
#include "support/refusal.hpp"
#include "weft/runtime/counters.hpp"

namespace weft::test {
namespace {

// Between them they reach each kernel in both shapes: whole and ragged blocks, and sums in one
// part, in a few and in many.
constexpr ProductSize kernel_sizes[] = {{1, 1, 1},    {37, 1, 7},    {1030, 1, 6}, {5, 1, 2100},
                                        {2, 1, 9300}, {3, 2, 2100},  {40, 7, 9},   {2, 35, 5},
                                        {35, 18, 19}, {17, 17, 260}, {0, 2, 3},    {3, 0, 2},
                                        {3, 2, 0},    {3, 1, 0},     {17, 17, 0}};

TEST_CASE_TEMPLATE("products of views match the host's", T, float, double, std::complex<float>,
                   std::complex<double>) {
  for (const ProductSize size : kernel_sizes) {
    check_product<T>(size, {Operation::plain, true}, false);
    check_product<T>(size, {Operation::plain, true}, true);
    check_product<T>(size, {Operation::transpose, true}, false);
    check_product<T>(size, {Operation::conjugate_transpose, true}, true);
  }
}

TEST_CASE("blocks of one matrix may be multiplied where they share no element") {
  auto host = HostBlock<double>::whole(5, 5, 1);
  Dense<double> matrix = host.on_device();
  const auto block = [&](int i, int i_end, int j, int j_end) {
    return matrix.view().slice_rows(i, i_end).slice_columns(j, j_end);
  };
  // One step of a block LU.
  multiply(-1.0, block(2, 5, 0, 2), block(0, 2, 2, 5), 1.0, block(2, 5, 2, 5));
  for (int j = 2; j < 5; ++j) {
    for (int i = 2; i < 5; ++i) host(i, j) -= host(i, 0) * host(0, j) + host(i, 1) * host(1, j);
  }
  CHECK(to_host(matrix.values()) == host.values);

  const auto other = Dense<double>::zeros(2, 2);
  for (const auto& y :
       {block(1, 3, 1, 3), block(0, 2, 2, 4), block(2, 4, 0, 2), block(0, 2, 0, 2)}) {
    CHECK_CONTAINS(refusal(ErrorCode::invalid_argument,
                           [&] { multiply(1.0, other, block(1, 3, 1, 3), 0.0, y); }),
                   "overlaps");
  }
}

TEST_CASE("shapes that do not fit are refused") {
  const auto a = Dense<double>::zeros(3, 2);
  auto y = Dense<double>::zeros(3, 2);
  CHECK_CONTAINS(refusal(ErrorCode::invalid_argument, [&] { multiply(1.0, a, a, 0.0, y); }),
                 "a 3 x 2 matrix does not fit X of 3 x 2");
}

}  // namespace
}  // namespace weft::test
