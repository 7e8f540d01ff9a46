// Where the factors end up. tests/direct checks their results on every device.

#include "direct/system.hpp"
#include "plugins/common/cards.hpp"
#include "solvers/direct/plugin_factors.hpp"
#include "weft/runtime/counters.hpp"

namespace weft::test {
namespace {

enum class Form { sparse, dense };

/// Factors and solves on a card, and drops the factors with a solve still queued.
bool solves_on_host(Device card, Form form, std::int64_t n = 12) {
  const DeviceScope scope(card);
  const auto system = shifted<double>(n, 4);
  const auto matrix = system.csr();
  const auto values = system.dense(1);
  const std::uint32_t kind = WEFT_LU;
  detail::PluginFactors factors(form == Form::dense ? detail::SquareMatrix(values) : matrix,
                                {&kind, 1});
  REQUIRE(factors.factor().value_or(weft_factor_report{.outcome = WEFT_SINGULAR}).outcome ==
          WEFT_FACTORED);
  // The solution for a column of the matrix is one of the identity.
  auto x = uninitialized<double>(n);
  REQUIRE(factors.solve(DenseView(values.column(3)), DenseView(x.view())));
  CHECK(to_host(x)[3] == doctest::Approx(1));
  factors.solve(DenseView(values.column(0)), DenseView(x.view()));
  if (!factors.on_host()) {
    // Both stand-ins count as for a dense matrix.
    CHECK(factors.cost().entries == 144);
    CHECK(factors.cost().operations == 1152);
  }
  return factors.on_host();
}

// The host would give right answers too, were a type or a kind declined.
template <class T>
void check_factored_on_card(Device card, Form form) {
  const DeviceScope scope(card);
  const Grid grid{4, 2};
  const Complex turned(-0.6, 0.8);
  for (const auto& system : {grid.system<T>(5, turned, std::conj(turned)),
                             grid.system<T>(2.5, turned, std::conj(turned)),
                             grid.system<T>({2.5, 1}), shifted<T>(12, 4)}) {
    const auto factors =
        form == Form::dense ? Factorization(system.dense()) : Factorization(system.csr());
    system.check_solved_by(factors, 100);
    CHECK_FALSE(factors.is_on_host());
  }
}

void check_on_cards(const Cards& cards, Form form) {
  CHECK_FALSE(solves_on_host(cards.first, form));
  CHECK_FALSE(solves_on_host(cards.second, form));
  CHECK(run_out_of_memory_at_each_step([&] { CHECK_FALSE(solves_on_host(cards.first, form)); }) >=
        10);
  check_nothing_leaked();
  for (const auto& [kind, count] : simulated::live_objects()) {
    if (kind.starts_with("cuDSS") || kind.starts_with("cuSOLVER")) CHECK_MESSAGE(count == 0, kind);
  }
  // Last, since the sums of its refinement leave the stream some scratch memory.
  check_factored_on_card<std::complex<float>>(cards.first, form);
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

TEST_CASE_FIXTURE(Cards, "cuDSS gives the inertia") {
  const DeviceScope scope(first);
  const Grid grid{5, 2};
  const Factorization factors(grid.system<double>(2.5).csr());
  const auto before = counters().bytes_to_host;
  CHECK(factors.inertia() == grid.inertia(2.5));
  CHECK(counters().bytes_to_host == before);
}

// The stand-in puts 1e-13 for a smaller pivot.
TEST_CASE_FIXTURE(Cards, "refinement judges a perturbed pivot, and the host comes last") {
  const DeviceScope scope(first);
  const auto with_corner = [](double corner) {
    return System<double>{2, {0, 0, 1, 1}, {0, 1, 0, 1}, {4, 1, 0, corner}};
  };
  const auto error = [&](const Factorization<double>& factors, double corner) {
    return with_corner(corner).error(factors);
  };
  Factorization<double> factors(with_corner(0.95e-13).csr());
  CHECK(error(factors, 0.95e-13) < 1e-14);
  CHECK_FALSE(factors.is_on_host());

  factors.update(with_corner(1e-20).csr());
  CHECK(error(factors, 1e-20) < 1e-14);
  CHECK(factors.is_on_host());
  CHECK(simulated::live_objects()["cuDSS handle"] == 0);

  factors.update(with_corner(3).csr());
  CHECK(error(factors, 3) < 1e-14);
  CHECK_FALSE(factors.is_on_host());
  CHECK_CONTAINS(error_of([&] { factors.update(with_corner(0).csr()); }), "the matrix is singular");
}

TEST_CASE_FIXTURE(Cards, "a lost device is an error, not a reason to ask the host") {
  const DeviceScope scope(second);
  const auto matrix = shifted<double>(12, 4).csr();
  const std::uint32_t kind = WEFT_LU;
  detail::PluginFactors factors(matrix, {&kind, 1});
  simulated::inject("lost_device 1");
  CHECK_CONTAINS(refusal(ErrorCode::device_failed, [&] { factors.factor(); }), "lost");
}

TEST_SUITE_END;

TEST_CASE_FIXTURE(Cards,
                  "without the libraries the host factors" * doctest::test_suite("no_solvers")) {
  CHECK(solves_on_host(first, Form::sparse));
  CHECK(solves_on_host(first, Form::dense));
}

}  // namespace weft::test
