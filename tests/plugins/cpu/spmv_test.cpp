#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <numeric>

#include "cpu_device.hpp"
#include "spmv/plan.hpp"
#include "spmv_problem.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

template <class Problem>
weft_spmv worth_a_copy(Problem& problem, std::uint64_t version) {
  weft_spmv product = problem.product(version);
  product.hints = WEFT_MANY_PRODUCTS;
  return product;
}

// Whether a product is blind to an unannounced change of every value.
template <class Problem>
bool uses_a_copy(weft_spmv_plan& plan, Problem& problem, std::uint64_t version) {
  const auto negate = [&] {
    std::ranges::transform(problem.values, problem.values.begin(), std::negate());
  };
  negate();
  plan.multiply(problem.product(version));
  const bool blind = problem.wrong_rows() > 0;
  negate();
  return blind;
}

// On each instruction set: the first product is right, and those from slices equal it.
template <class Problem>
void check_products(Problem& problem) {
  for (const cpu::InstructionSet set : cpu::instruction_sets()) {
    CAPTURE(static_cast<int>(set));
    const auto plan = cpu::make_spmv_plan(problem.matrix(), set);
    plan->multiply(problem.product(1));
    CHECK(problem.wrong_rows() == 0);
    const auto first = static_cast<const std::vector<decltype(problem.alpha)>&>(problem.y);
    plan->multiply(worth_a_copy(problem, 1));
    CHECK(std::ranges::equal(problem.y, first, [](auto a, auto b) {
      return a == b || (std::isnan(a) && std::isnan(b));
    }));
  }
}

}  // namespace

TEST_SUITE_BEGIN("spmv");

TEST_CASE("every row is rounded in the caller's direction, in each layout") {
  Random random(5);
  SpmvProblem<double> problem(banded(random, 200'000, 200'000, {0}, 1.0), random);
  std::ranges::fill(problem.values, 1 + 0x1p-52);
  std::ranges::fill(problem.x, 1 + 0x1p-52);
  problem.alpha = 1;
  problem.beta = 0;
  const auto plan = cpu::make_spmv_plan(problem.matrix(), cpu::instruction_sets().back());
  // The exact product is 1 + 2^-51 + 2^-104.
  for (int product = 0; product < 30; ++product) {
    const bool is_upward = product % 2 == 1;
    std::fesetround(is_upward ? FE_UPWARD : FE_TONEAREST);
    plan->multiply(product < 10 ? problem.product(1) : worth_a_copy(problem, 1));
    std::fesetround(FE_TONEAREST);
    CHECK(std::ranges::count(problem.y, is_upward ? 1 + 0x3p-52 : 1 + 0x2p-52) == 200'000);
  }
}

TEST_CASE("every instruction set of this processor is offered") {
  const std::string flags = read_file("/proc/cpuinfo");
  const bool avx2 =
      std::ranges::all_of(std::array{" avx2", " fma", " bmi2"},
                          [&](const char* flag) { return flags.find(flag) != std::string::npos; });
  CHECK((cpu::instruction_sets().back() == cpu::InstructionSet::avx2) == avx2);
}

TEST_CASE_TEMPLATE("products of mixed patterns are right", Problem, SpmvProblem<float>,
                   SpmvProblem<double>, SpmvProblem<float, std::int64_t>,
                   SpmvProblem<double, std::int64_t>) {
  for (int seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Problem problem(mixed(random), random);
    check_products(problem);
  }
}

TEST_CASE_TEMPLATE("products are right at the edges of slices and windows", T, float, double) {
  Random random(5);
  for (const int rows : {1, 7, 8, 9, 16, 255, 256, 257, 1000}) {
    for (const int cols : {1, 7, 8, 9, 256, 257, 1000}) {
      CAPTURE(rows);
      CAPTURE(cols);
      std::vector<std::int64_t> all(rows + cols);
      std::iota(all.begin(), all.end(), -rows);
      for (const auto& diagonals : {all, {-1, 0, 1}}) {
        SpmvProblem<T> problem(banded(random, rows, cols, diagonals, 1.0), random);
        check_products(problem);
      }
    }
  }
}

TEST_CASE_TEMPLATE("products of blocks of any shape are right", T, float, double) {
  Random random(12);
  for (int height = 2; height <= 7; ++height) {
    for (int width = 1; width <= 7; ++width) {
      SpmvProblem<T> problem(in_blocks(scattered(random, 130, 150, 0, 7, 40), height, width),
                             random);
      check_products(problem);
    }
  }
}

TEST_CASE("a y that bypasses the cache is right, and so is one that is not aligned for that") {
  Random random(13);
  SpmvProblem<double> problem(banded(random, 2'100'003, 2'100'003, {-1, 0, 1}, 1.0), random);
  problem.beta = 0;
  const auto plan = cpu::make_spmv_plan(problem.matrix());
  const cpu::Block memory((problem.old_y.size() + 1) * sizeof(double));
  weft_buffer buffer{memory.as<std::byte>()};
  for (const std::uint64_t offset : {0, 1}) {
    weft_spmv product = worth_a_copy(problem, 1);
    product.y = {&buffer, offset * sizeof(double)};
    plan->multiply(product);
    std::copy_n(memory.as<double>() + offset, problem.y.size(), problem.y.begin());
    CHECK(problem.wrong_rows() == 0);
  }
  CHECK(uses_a_copy(*plan, problem, 1));
}

TEST_CASE("a task after a product runs each unit once, when its rows are done") {
  struct Copier {
    const std::vector<double>& y;
    std::int64_t unit_rows;
    mutable std::vector<double> sums = std::vector<double>(y.size());
  };
  const auto add_rows = [](const void* data, std::int64_t begin, std::int64_t end) {
    const auto& [y, unit_rows, sums] = *static_cast<const Copier*>(data);
    for (auto row = begin * unit_rows; row < std::min(end * unit_rows, std::ssize(y)); ++row) {
      sums[row] += y[row];
    }
  };
  Random random(14);
  for (const HostPattern& pattern : sliceable_patterns(random)) {
    SpmvProblem<double> problem(pattern, random);
    const auto plan = cpu::make_spmv_plan(problem.matrix());
    // The first two come from CSR.
    int products = 0;
    for (const std::int64_t unit_rows : {1, 700, 1, 7, 700, 5000, 1'000'000}) {
      ++products;
      const weft_spmv product = products <= 2 ? problem.product(1) : worth_a_copy(problem, 1);
      const Copier copier{problem.y, unit_rows};
      const weft_task task{
          sizeof(weft_task), 0, add_rows, &copier, (pattern.rows() - 1) / unit_rows + 1, 1};
      plan->multiply(product, &task, unit_rows);
      CHECK(problem.wrong_rows() == 0);
      CHECK(std::ranges::equal(copier.sums, problem.y));
    }
  }
}

TEST_CASE("columns at the limit of a short offset are right") {
  Random random(6);
  for (const int span : {65'535, 65'536}) {
    HostPattern pattern{.cols = 70'000};
    for (int row = 0; row < 64; ++row) pattern.add_row({100, 100 + span});
    SpmvProblem<double> problem(pattern, random);
    check_products(problem);
  }
}

TEST_CASE_TEMPLATE("NaN and infinity reach only the rows that store their columns", T, float,
                   double) {
  Random random(7);
  for (const HostPattern& pattern : sliceable_patterns(random)) {
    for (const T special :
         {std::numeric_limits<T>::quiet_NaN(), std::numeric_limits<T>::infinity()}) {
      SpmvProblem<T> problem(pattern, random);
      for (std::size_t column = 0; column < problem.x.size(); column += 41) {
        problem.x[column] = special;
      }
      check_products(problem);
    }
  }
}

TEST_CASE_TEMPLATE("with beta 0, y is not read", T, float, double) {
  Random random(8);
  for (const HostPattern& pattern : sliceable_patterns(random)) {
    SpmvProblem<T> problem(pattern, random);
    problem.beta = 0;
    std::ranges::fill(problem.old_y, std::numeric_limits<T>::quiet_NaN());
    check_products(problem);
  }
}

TEST_CASE_TEMPLATE("values are copied when core asks, and again when they change", Problem,
                   SpmvProblem<float>, SpmvProblem<double>, SpmvProblem<double, std::int64_t>) {
  Random random(9);
  for (const HostPattern& pattern : sliceable_patterns(random)) {
    Problem problem(pattern, random);
    const auto plan = cpu::make_spmv_plan(problem.matrix());
    for (const std::uint64_t version : {5, 6, 0, 2}) {
      for (auto& value : problem.values) value += 1;
      CHECK_FALSE(uses_a_copy(*plan, problem, version));
      plan->multiply(worth_a_copy(problem, version));
      CHECK(problem.wrong_rows() == 0);
      CHECK(uses_a_copy(*plan, problem, version) == (version != 0));
    }
  }
}

TEST_CASE("the plugin multiplies from slices, and declines what it has no loop for") {
  const auto& [info, context, stream] = cpu_device();
  Random random(10);
  SpmvProblem<double> problem(sliceable_patterns(random).front(), random);
  weft_spmv_plan* plan = context->create_spmv_plan(stream, problem.matrix());
  REQUIRE(plan != nullptr);
  CHECK(context->spmv(stream, plan, worth_a_copy(problem, 1)));
  CHECK(problem.wrong_rows() == 0);
  CHECK_CONTAINS(take_log(), "entries is sliced");

  weft_spmv transposed = problem.product(1);
  transposed.operation = WEFT_TRANSPOSE;
  CHECK_FALSE(context->spmv(stream, plan, transposed));
  CHECK(std::ranges::equal(problem.y, problem.old_y));
  context->destroy_spmv_plan(stream, plan);

  weft_csr unknown = problem.matrix();
  unknown.value_type = 99;
  CHECK(context->create_spmv_plan(stream, unknown) == nullptr);
}

TEST_SUITE_END();

TEST_CASE("without memory for slices, products are still right") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("a sanitizer cannot work under a limit on the address space");
#endif
  Random random(11);
  SpmvProblem<double> problem(banded(random, 400'000, 400'000, {-9, -1, 0, 1, 9}, 1.0), random);
  const auto plan = cpu::make_spmv_plan(problem.matrix());
  plan->multiply(problem.product(1));

  rlimit before{};
  REQUIRE(getrlimit(RLIMIT_AS, &before) == 0);
  const rlim_t used = std::stoull(read_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE);
  const rlimit tight{used + (2 << 20), before.rlim_max};
  REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
  plan->multiply(worth_a_copy(problem, 1));
  REQUIRE(setrlimit(RLIMIT_AS, &before) == 0);
  CHECK(problem.wrong_rows() == 0);
  CHECK_FALSE(uses_a_copy(*plan, problem, 1));
}

}  // namespace weft::test
