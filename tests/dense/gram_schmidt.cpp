#include "dense/gram_schmidt.hpp"

#include <algorithm>

#include "host_block.hpp"
#include "weft/runtime/counters.hpp"

namespace weft::test {
namespace {

using detail::GramSchmidt;

// More than a strip of a CPU, and than a part of a GPU.
constexpr std::int64_t basis_rows = 2100;

template <class T>
GramSchmidt<T> on_one_rank(std::int64_t rows, std::int64_t cols) {
  return {default_device(), rows, cols, [](View<T> /*sums*/) {}};
}

template <class T>
std::int64_t orthonormalize(HostBlock<T>& block) {
  Framed framed(block);
  const std::int64_t rank = on_one_rank<T>(block.rows, block.cols).orthonormalize(framed.view());
  block = framed.block();
  return rank;
}

/// How far column j of `given` is from Q Qᴴ times itself, over Q's first j + 1 columns, in epsilons
/// of its largest element.
template <class T>
double distance_from_span(const HostBlock<T>& q, const HostBlock<T>& given, std::int64_t j) {
  std::vector<Wide> rest(given.values.begin() + j * q.rows,
                         given.values.begin() + (j + 1) * q.rows);
  const auto largest = [&] {
    return std::abs(std::ranges::max(rest, {}, [](Wide value) { return std::norm(value); }));
  };
  const long double size = largest();
  for (std::int64_t k = 0; k <= j; ++k) {
    const Wide part = q.times(Operation::conjugate_transpose, given, k, j);
    for (std::int64_t i = 0; i < q.rows; ++i) rest[i] -= part * Wide(q(i, k));
  }
  return static_cast<double>(largest() / size / q.epsilon);
}

TEST_CASE_TEMPLATE("badly scaled and nearly dependent columns become orthonormal", T, float, double,
                   std::complex<float>, std::complex<double>) {
  using Limits = std::numeric_limits<detail::RealOf<T>>;
  auto given = HostBlock<T>::rough(basis_rows, 6, 1);
  for (std::int64_t i = 0; i < given.rows; ++i) {
    given(i, 3) = given(i, 0) - given(i, 1) + 10'000 * Limits::epsilon() * given(i, 3);
    given(i, 5) = given(i, 3) + 10'000 * Limits::epsilon() * given(i, 5);
    given(i, 1) *= Limits::max() / 4;
    given(i, 2) *= Limits::min() / Limits::epsilon();
  }
  HostBlock<T> q = given;
  REQUIRE(orthonormalize(q) == 6);
  CHECK(q.distance_from_orthonormal() < 32);
  for (int j = 0; j < 6; ++j) CHECK(distance_from_span(q, given, j) < 64);
}

TEST_CASE_TEMPLATE("the first column that adds nothing is named", T, float, double) {
  const auto rank_with = [](auto third_column) {
    auto block = HostBlock<T>::rough(50, 4, 1);
    for (int i = 0; i < 50; ++i) block(i, 2) = third_column(block(i, 0), block(i, 1));
    return orthonormalize(block);
  };
  CHECK(rank_with([](T a, T b) { return a * b; }) == 4);
  CHECK(rank_with([](T a, T b) { return T(1e20) * (a / 3 - b); }) == 2);
  CHECK(rank_with([](T /*a*/, T /*b*/) { return T(0); }) == 2);
  CHECK(rank_with([](T a, T b) { return a > 0 ? std::numeric_limits<T>::infinity() : b; }) == 2);
  auto wide = HostBlock<T>::rough(2, 3, 1);
  CHECK(orthonormalize(wide) == 2);
  HostBlock<T> no_rows(0, 2);
  CHECK(orthonormalize(no_rows) == 0);
}

TEST_CASE_TEMPLATE("a vector is its parts along the basis and what is left", T, double,
                   std::complex<double>) {
  auto basis = HostBlock<T>::rough(basis_rows, 5, 1);
  REQUIRE(orthonormalize(basis) == 5);
  const Dense<T> v = basis.on_device();
  auto gram_schmidt = on_one_rank<T>(basis_rows, 5);
  // The first needs no second pass, and the second loses 9 digits in its first.
  for (const double share_outside : {1.0, 1e-10}) {
    auto given = HostBlock<T>::rough(basis_rows, 1, 2);
    for (std::int64_t i = 0; i < basis_rows; ++i) {
      given(i, 0) = share_outside * given(i, 0) + basis(i, 1) - 2.0 * basis(i, 4);
    }
    Dense<T> w = given.on_device();
    auto parts = Dense<T>::zeros(6, 1);
    const Counters before = counters();
    gram_schmidt.orthogonalize(v, w.values(), parts.values());
    CHECK(counters().allocations == before.allocations);
    CHECK(counters().bytes_to_host == before.bytes_to_host);

    const auto h = HostBlock<T>::of(parts);
    HostBlock<T> extended = basis;
    ++extended.cols;
    for (const T left : to_host(w.values())) extended.values.push_back(left / h(5, 0));
    CHECK(extended.distance_from_orthonormal() < 32);
    long double error = 0;
    for (std::int64_t i = 0; i < basis_rows; ++i) {
      error += std::abs(extended.times(Operation::plain, h, i, 0) - Wide(given(i, 0)));
    }
    CHECK(error / basis_rows < 1e-15);
  }
}

TEST_CASE("one pass takes a block's parts along the basis out of it") {
  HostBlock<double> basis(4, 2);
  basis.values = {0.5, 0.5, 0.5, 0.5, 0.5, -0.5, 0.5, -0.5};
  Dense<double> w(4, 2, to_device(std::vector<double>{1, 2, 3, 4, 2, 2, 2, 2}));
  auto parts = Dense<double>::zeros(2, 2);
  on_one_rank<double>(4, 2).project_out(basis.on_device(), w, parts);
  CHECK(to_host(parts.values()) == std::vector<double>{5, -1, 4, 0});
  CHECK(to_host(w.values()) == std::vector<double>{-1, -1, 1, 1, 0, 0, 0, 0});
}

TEST_CASE("sums go over the ranks") {
  // A second rank with the same rows doubles each sum.
  const auto add_twin = [](View<double> sums) {
    std::vector<double> values = to_host(sums);
    for (double& value : values) value *= 2;
    copy(values, sums);
  };
  Dense<double> block = HostBlock<double>::rough(30, 3, 1).on_device();
  REQUIRE(GramSchmidt<double>(block.device(), 30, 3, add_twin).orthonormalize(block) == 3);
  auto both = HostBlock<double>::of(block);
  for (double& value : both.values) value *= std::sqrt(2.0);
  CHECK(both.distance_from_orthonormal() < 32);
}

TEST_CASE("a rank with no rows gets the parts too") {
  const auto from_others = [](View<double> sums) {
    copy(sums.size() == 1 ? std::vector{3.0} : std::vector{0.0, 16.0}, sums);
  };
  auto parts = zeros<double>(2);
  auto w = zeros<double>(0);
  GramSchmidt<double>(parts.device(), 0, 1, from_others)
      .orthogonalize(Dense<double>::zeros(0, 1), w, parts);
  CHECK(to_host(parts) == std::vector{3.0, 4.0});
}

}  // namespace
}  // namespace weft::test
