#include <algorithm>
#include <complex>
#include <cstring>
#include <limits>

#include "host_pattern.hpp"
#include "spmv/formats.hpp"
#include "spmv/plan.hpp"
#include "spmv_problem.hpp"
#include "support/support.hpp"

namespace weft::test {
namespace {

template <class T>
void draw(std::vector<T>& elements, std::size_t count, Random& random) {
  using Real = cpu::RealOf<T>;
  elements.resize(count);
  auto* const parts = reinterpret_cast<Real*>(elements.data());
  for (std::size_t k = 0; k < count * (cpu::is_real<T> ? 1 : 2); ++k) {
    parts[k] = static_cast<Real>(static_cast<std::int64_t>(random())) * Real(0x1p-63);
  }
}

template <class T>
bool have_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](T left, T right) {
    // Which NaN a sum gives is not fixed.
    if (std::isnan(std::real(left))) return std::isnan(std::real(right));
    return std::ranges::equal(std::as_bytes(std::span(&left, 1)),
                              std::as_bytes(std::span(&right, 1)));
  });
}

/// Y = alpha A X + beta Y with gaps between the columns. Its reference is a product from CSR with
/// each column alone, which spmv_test.cpp holds against long doubles.
template <class T, class Index = std::int32_t>
struct SpmmProblem {
  SpmmProblem(const HostPattern& pattern, std::int64_t column_count, Random& random)
      : rows(pattern.rows()), cols(pattern.cols), count(column_count) {
    row_offsets.assign(pattern.row_offsets.begin(), pattern.row_offsets.end());
    columns.assign(pattern.columns.begin(), pattern.columns.end());
    draw(values, columns.size(), random);
    draw(x, x_stride * count, random);
    draw(old_y, y_stride * count, random);
    for (std::int64_t j = 0; j < count; ++j) x[j * x_stride + cols] = nan;
  }

  std::unique_ptr<weft_spmv_plan> plan(cpu::InstructionSet set) {
    return cpu::make_spmv_plan(
        {sizeof(weft_csr), backend::ValueTraits<T>::number, sizeof(Index), rows, cols,
         std::ssize(values), row_offsets.address(), columns.address(), values.address()},
        set);
  }

  /// Sets Y to `old_y`, and describes the product.
  weft_spmm product(std::uint64_t hints) {
    y.assign(old_y.begin(), old_y.end());
    return {sizeof(weft_spmm), WEFT_PLAIN, 1,     &alpha,   &beta,   x.address(),
            y.address(),       hints,      count, x_stride, y_stride};
  }

  std::vector<T> by_columns(cpu::InstructionSet set) {
    const auto from_csr = plan(set);
    y.assign(old_y.begin(), old_y.end());
    for (std::int64_t j = 0; j < count; ++j) {
      weft_spmv column{sizeof(weft_spmv), WEFT_PLAIN, 0, &alpha, &beta, x.address(), y.address()};
      column.x.offset += j * x_stride * sizeof(T);
      column.y.offset += j * y_stride * sizeof(T);
      from_csr->multiply(column);
    }
    return y;
  }

  /// On each instruction set, from CSR and from a copy.
  void check() {
    CAPTURE(count);
    for (const cpu::InstructionSet set : cpu::instruction_sets()) {
      const std::vector<T> expected = by_columns(set);
      const auto together = plan(set);
      for (const std::uint64_t hints : {0, int{WEFT_MANY_PRODUCTS}}) {
        CAPTURE(hints);
        together->multiply(product(hints), nullptr, 1);
        CHECK(have_same_bits<T>(y, expected));
      }
    }
  }

  static constexpr auto nan = std::numeric_limits<cpu::RealOf<T>>::quiet_NaN();

  std::int64_t rows;
  std::int64_t cols;
  std::int64_t count;
  std::int64_t x_stride = cols + 3;
  std::int64_t y_stride = rows + 5;
  HostArray<Index> row_offsets;
  HostArray<Index> columns;
  HostArray<T> values;
  HostArray<T> x;
  HostArray<T> old_y;
  HostArray<T> y;
  T alpha = 1.5;
  T beta = -0.75;
};

// A band that moves back twice, with rows that reach far and windows without entries.
HostPattern wandering(Random& random) {
  HostPattern pattern{.cols = 30'003};
  for (std::int64_t row = 0; row < 40'000; ++row) {
    const std::int64_t middle = row < 30'000 ? row : row < 35'000 ? 60'000 - row : row - 33'000;
    const auto near = [&] { return middle + static_cast<std::int64_t>(random() % 301) - 150; };
    if (row >= 1000 && row < 1600) {
      pattern.add_row({});
    } else {
      pattern.add_row({near(), near(), near(), near(), row % 20'000 == 7 ? 29'000 : near()});
    }
  }
  return pattern;
}

std::vector<HostPattern> block_patterns(Random& random) {
  std::vector<HostPattern> patterns = sliceable_patterns(random);
  patterns.push_back(wandering(random));
  return patterns;
}

cpu::Packing packing_of(const HostPattern& host) {
  auto stretches = cpu::stretches_of(cpu::CsrPattern<std::int32_t>{
      host.rows(), host.cols, host.row_offsets.data(), host.columns.data()});
  return cpu::choose_packing(stretches, host.cols, 3);
}

/// Adds up what Y holds when each unit runs.
struct Witness {
  static void run(const void* data, std::int64_t begin, std::int64_t end) {
    const auto& [y, rows, stride, unit_rows, seen] = *static_cast<const Witness*>(data);
    for (std::int64_t first = 0; first < std::ssize(y); first += stride) {
      for (auto row = begin * unit_rows; row < std::min(end * unit_rows, rows); ++row) {
        seen[first + row] += y[first + row];
      }
    }
  }

  [[nodiscard]] weft_task task() const {
    return {sizeof(weft_task), 0, run, this, (rows - 1) / unit_rows + 1, 1};
  }

  [[nodiscard]] bool has_seen(const std::vector<double>& expected) const {
    for (std::int64_t k = 0; k < std::ssize(y); ++k) {
      if (k % stride < rows && seen[k] != expected[k]) return false;
    }
    return true;
  }

  const std::vector<double>& y;
  std::int64_t rows;
  std::int64_t stride;
  std::int64_t unit_rows;
  mutable std::vector<double> seen = std::vector<double>(y.size());
};

}  // namespace

TEST_SUITE_BEGIN("spmm");

TEST_CASE_TEMPLATE("each column of a block has the bits of its own product", Problem,
                   SpmmProblem<float>, SpmmProblem<double>, SpmmProblem<double, std::int64_t>,
                   SpmmProblem<std::complex<float>>,
                   SpmmProblem<std::complex<double>, std::int64_t>) {
  for (int seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Problem(mixed(random), 2 + seed % 20, random).check();
  }
  Random random(40);
  Problem(wandering(random), 19, random).check();
}

TEST_CASE_TEMPLATE("complex products are right", Real, float, double) {
  using T = std::complex<Real>;
  Random random(1);
  SpmmProblem<T> problem(scattered(random, 500, 400, 0, 12, 100), 1, random);
  problem.alpha = {0.5, -2};
  problem.beta = {0, 1};
  for (const cpu::InstructionSet set : cpu::instruction_sets()) {
    const std::vector<T> y = problem.by_columns(set);
    for (std::int64_t row = 0; row < problem.rows; ++row) {
      using Exact = std::complex<long double>;
      Exact exact = Exact(problem.beta) * Exact(problem.old_y[row]);
      for (auto k = problem.row_offsets[row]; k < problem.row_offsets[row + 1]; ++k) {
        exact +=
            Exact(problem.alpha) * Exact(problem.values[k]) * Exact(problem.x[problem.columns[k]]);
      }
      REQUIRE(std::abs(Exact(y[row]) - exact) < 64 * std::numeric_limits<Real>::epsilon());
    }
  }
}

TEST_CASE_TEMPLATE("in each layout a NaN stays in its rows and column, and beta 0 reads no Y", T,
                   float, double) {
  Random random(2);
  for (const HostPattern& pattern : block_patterns(random)) {
    SpmmProblem<T> problem(pattern, 11, random);
    for (std::int64_t row = 0; row < problem.cols / 2; row += 410) {
      problem.x[2 * problem.x_stride + row] = problem.nan;
      problem.x[9 * problem.x_stride + row] = std::numeric_limits<T>::infinity();
    }
    problem.beta = 0;
    std::ranges::fill(problem.old_y, problem.nan);
    problem.check();
  }
}

TEST_CASE("a task runs each unit once, when its rows of all columns are done") {
  Random random(3);
  const cpu::InstructionSet set = cpu::instruction_sets().back();
  for (const HostPattern& pattern : block_patterns(random)) {
    SpmmProblem<double> problem(pattern, 10, random);
    const std::vector<double> expected = problem.by_columns(set);
    const auto plan = problem.plan(set);
    for (const std::int64_t unit_rows : {700, 1, 5000}) {
      const weft_spmm product = problem.product(unit_rows == 700 ? 0 : WEFT_MANY_PRODUCTS);
      const Witness witness{problem.y, problem.rows, problem.y_stride, unit_rows};
      const weft_task task = witness.task();
      plan->multiply(product, &task, unit_rows);
      CHECK(witness.has_seen(expected));
    }
  }
}

TEST_CASE("a block that bypasses the cache is right, also with columns whole pages apart") {
  Random random(4);
  const cpu::InstructionSet set = cpu::instruction_sets().back();
  constexpr std::int64_t rows = 307'195;  // With its gap, a column is 600 pages.
  for (const HostPattern& pattern :
       {banded(random, rows, rows, {-1, 0, 1}, 0.99),
        banded(random, rows + 8, rows, {-1, 0, 1}, 1.0), scattered(random, rows, rows, 2, 4, 50)}) {
    SpmmProblem<double> problem(pattern, 7, random);
    problem.beta = 0;
    problem.x[1000] = problem.nan;
    const std::vector<double> expected = problem.by_columns(set);
    const cpu::Block aligned(expected.size() * sizeof(double));
    std::ranges::copy(problem.old_y, aligned.as<double>());
    weft_buffer buffer{aligned.as<std::byte>()};
    weft_spmm product = problem.product(WEFT_MANY_PRODUCTS);
    product.y = {&buffer, 0};
    problem.plan(set)->multiply(product, nullptr, 1);
    CHECK(have_same_bits({aligned.as<double>(), aligned.as<double>() + expected.size()}, expected));
  }
}

TEST_CASE("a matrix with too many entries for 32 bits goes in parts") {
  Random random(5);
  const cpu::InstructionSet set = cpu::instruction_sets().back();
  int in_parts = 0;
  for (int trial = 0; trial < 12; ++trial) {
    SpmmProblem<double, std::int64_t> problem(mixed(random), 1 + trial % 2 * 4, random);
    const std::vector<double> expected = problem.by_columns(set);
    const cpu::CsrView<double, std::int64_t> matrix{
        {problem.rows, problem.cols, problem.row_offsets.data(), problem.columns.data()},
        problem.values.data()};
    const auto copy = cpu::make_copy(matrix, matrix.entries() / 5 + 1);
    if (copy->description().find("parts") != std::string::npos) ++in_parts;
    copy->take_values();

    problem.product(0);
    const Witness witness{problem.y, problem.rows, problem.y_stride, 100};
    const weft_task task = witness.task();
    cpu::ProductState state{set};
    state.task.reset(&task, witness.unit_rows, problem.rows);
    copy->multiply({{problem.alpha, problem.beta, problem.x.data(), problem.y.data()},
                    problem.count,
                    problem.x_stride,
                    problem.y_stride},
                   state);
    CHECK(witness.has_seen(expected));
  }
  CHECK(in_parts >= 8);  // A few of the patterns have entries in only one row.
}

TEST_CASE("a band is packed in rings, a scattered matrix whole, and a nearly empty one not") {
  using Kind = cpu::Packing::Kind;
  Random random(6);
  const cpu::Packing band = packing_of(wandering(random));
  CHECK(band.kind == Kind::rings);
  CHECK(band.rows == 1024);  // A window's 240 rows and 150 on each side, whatever a few reach.
  CHECK(packing_of(scattered(random, 5000, 5000, 5, 9, 5000)).kind == Kind::whole);
  CHECK(packing_of(scattered(random, 5000, 50'000, 0, 1, 50'000)).kind == Kind::none);
}

TEST_SUITE_END();

}  // namespace weft::test
