// Where the factors end up. tests/direct checks their results on every device.

#include "direct/system.hpp"
#include "plugins/common/cards.hpp"

namespace weft::test {
namespace {

enum class Form { sparse, dense };

/// Factors and solves on a card, and drops the factors with a solve still queued.
bool solves_on_host(Device card, Form form, std::int64_t n = 12) {
  const DeviceScope scope(card);
  const auto system = shifted<double>(n, 4);
  const auto matrix = system.csr();
  const auto values = to_device(system.dense(n));
  auto x = uninitialized<double>(n);
  auto factors = form == Form::dense ? Factorization<double>(values, n, n)
                                     : Factorization<double>(matrix, FactorKind::lu);
  system.check_solved_by(factors);
  factors.solve(values.view().slice(0, n), x);
  if (!factors.on_host()) {
    // Both stand-ins count as for a dense matrix.
    CHECK(factors.cost().entries == 144);
    CHECK(factors.cost().operations == 1152);
  }
  return factors.on_host();
}

// The host would give right answers too, were a type declined.
template <class T>
void check_factored_on_card(Device card, Form form) {
  const DeviceScope scope(card);
  const auto system = hermitian<T>(12, 4, 3);
  const auto matrix = system.csr();
  const auto values = to_device(system.dense(12));
  auto factors = form == Form::dense ? Factorization<T>(values, 12, 12)
                                     : Factorization<T>(matrix, FactorKind::cholesky);
  system.check_solved_by(factors);
  CHECK_FALSE(factors.on_host());
}

void check_on_cards(const Cards& cards, Form form) {
  check_factored_on_card<std::complex<float>>(cards.first, form);
  CHECK_FALSE(solves_on_host(cards.first, form));
  CHECK_FALSE(solves_on_host(cards.second, form));
  CHECK(run_out_of_memory_at_each_step([&] { CHECK_FALSE(solves_on_host(cards.first, form)); }) >=
        10);
  check_nothing_leaked();
  for (const auto& [kind, count] : simulated::live_objects()) {
    if (kind.starts_with("cuDSS") || kind.starts_with("cuSOLVER")) CHECK_MESSAGE(count == 0, kind);
  }
}

}  // namespace

TEST_CASE_FIXTURE(Cards, "cuSOLVER factors, and leaks nothing" * doctest::test_suite("cusolver")) {
  check_on_cards(*this, Form::dense);
}

TEST_SUITE_BEGIN("cudss");

TEST_CASE_FIXTURE(Cards, "cuDSS factors, and leaks nothing") {
  check_on_cards(*this, Form::sparse);
}

TEST_CASE_FIXTURE(Cards, "the host takes a matrix that cuDSS refuses") {
  CHECK(solves_on_host(first, Form::sparse, 501));
}

TEST_CASE_FIXTURE(Cards, "the host takes over at a perturbed pivot, but not at a negative one") {
  const DeviceScope scope(first);
  const auto matrix = System<double>{2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 2, 2, 4}}.csr();
  Factorization<double> cholesky(matrix, FactorKind::cholesky);
  CHECK(cholesky.factor() == FactorStatus::not_definite);
  CHECK_FALSE(cholesky.on_host());

  Factorization<double> lu(matrix, FactorKind::lu);
  CHECK_FALSE(lu.on_host());
  CHECK(lu.factor() == FactorStatus::singular);
  CHECK(lu.on_host());
  CHECK(simulated::live_objects()["cuDSS handle"] == 1);
}

TEST_CASE_FIXTURE(Cards, "a lost device is an error, not a reason to ask the host") {
  const DeviceScope scope(second);
  const auto matrix = shifted<double>(12, 4).csr();
  Factorization<double> factors(matrix, FactorKind::lu);
  simulated::inject("lost_device 1");
  CHECK_CONTAINS(refusal(ErrorCode::device_failed, [&] { factors.factor(); }), "lost");
  CHECK_FALSE(factors.on_host());
}

TEST_SUITE_END;

TEST_CASE_FIXTURE(Cards,
                  "without the libraries the host factors" * doctest::test_suite("no_solvers")) {
  CHECK(solves_on_host(first, Form::sparse));
  CHECK(solves_on_host(first, Form::dense));
}

}  // namespace weft::test
