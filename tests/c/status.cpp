#include <complex>

#include "support/support.hpp"
#include "weft/c.h"

TEST_CASE("each layout, base and width gives the same matrix") {
  // [[1, 2, 0], [0, 3, 4]]
  const std::vector<std::int64_t> lists[3][2] = {
      {{0, 2, 4}, {1, 0, 1, 2}}, {{0, 1, 3, 4}, {0, 0, 1, 1}}, {{1, 0, 0, 1}, {2, 0, 1, 1}}};
  const double values[3][4] = {{2, 1, 3, 4}, {1, 2, 3, 4}, {4, 1, 2, 3}};
  for (const int layout : {WEFT_CSR, WEFT_CSC, WEFT_TRIPLETS}) {
    for (const int base : {0, 1}) {
      std::vector<std::int64_t> wide[2];
      std::vector<std::int32_t> narrow[2];
      for (const int k : {0, 1}) {
        for (const std::int64_t index : lists[layout][k]) {
          narrow[k].push_back(static_cast<std::int32_t>(wide[k].emplace_back(index + base)));
        }
      }
      for (const weft_entries& entries :
           {weft_entries{layout, WEFT_REAL64, 4, base, 2, 3, 4, narrow[0].data(), narrow[1].data(),
                         values[layout]},
            weft_entries{layout, WEFT_REAL64, 8, base, 2, 3, 4, wide[0].data(), wide[1].data(),
                         values[layout]}}) {
        weft_matrix* matrix = nullptr;
        REQUIRE(weft_matrix_create(&entries, "", &matrix) == WEFT_SUCCESS);
        const double x[] = {1, 10, 100};
        std::vector<double> y(2);
        CHECK(weft_matrix_multiply(matrix, x, y.data()) == WEFT_SUCCESS);
        CHECK(y == std::vector<double>{21, 430});
        weft_matrix_destroy(matrix);
      }
    }
  }
}

TEST_CASE("a complex system from a file is updated, and failures have their status") {
  using Z = std::complex<double>;
  const weft::test::ScratchFolder folder;
  const auto path = folder.write(
      "a.mtx", "%%MatrixMarket matrix coordinate complex general\n2 2 2\n1 1 0 2\n2 2 4 0\n");
  weft_matrix* matrix = nullptr;
  weft_solver* solver = nullptr;
  CHECK(weft_matrix_read("missing.mtx", WEFT_REAL64, nullptr, &matrix) == WEFT_ERROR_BAD_FILE);
  CHECK(weft_matrix_read(path.c_str(), WEFT_COMPLEX128, "abacus", &matrix) ==
        WEFT_ERROR_UNAVAILABLE);
  REQUIRE(weft_matrix_read(path.c_str(), WEFT_COMPLEX128, nullptr, &matrix) == WEFT_SUCCESS);
  CHECK(weft_solver_create(matrix, "rtoll=1", &solver) == WEFT_ERROR_INVALID_ARGUMENT);
  CHECK_CONTAINS(weft_last_error(), "no option 'rtoll'");
  CHECK(weft_solver_create(nullptr, nullptr, &solver) == WEFT_ERROR_INVALID_ARGUMENT);
  REQUIRE(weft_solver_create(matrix, "method=gmres preconditioner=none max_iterations=1",
                             &solver) == WEFT_SUCCESS);
  const Z b[] = {2, 8};
  Z x[2];
  weft_result result{};
  CHECK(weft_solver_solve(solver, 1, b, x, &result) == WEFT_NOT_CONVERGED);
  CHECK((result.iterations == 1 && result.residual > 0.01));
  weft_matrix_destroy(matrix);

  const int indices[] = {1, 2};
  const Z values[] = {2, 2};
  weft_entries entries{WEFT_TRIPLETS, WEFT_COMPLEX128, 4, 0, 2, 2, 2, indices, indices, values};
  CHECK(weft_matrix_create(&entries, nullptr, &matrix) == WEFT_ERROR_INVALID_ARGUMENT);
  CHECK_CONTAINS(weft_last_error(), "the index 2 is outside 0..1");
  entries.index_base = 1;
  REQUIRE(weft_matrix_create(&entries, nullptr, &matrix) == WEFT_SUCCESS);
  CHECK(weft_solver_update(solver, matrix) == WEFT_SUCCESS);
  CHECK(weft_solver_solve(solver, 1, b, x, nullptr) == WEFT_SUCCESS);
  CHECK(std::abs(x[0] - 1.0) + std::abs(x[1] - 4.0) < 1e-12);
  weft_matrix_destroy(matrix);
  weft_solver_destroy(solver);
}
