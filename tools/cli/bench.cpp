#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "stopwatch.hpp"
#include "table.hpp"
#include "weft/weft.hpp"

namespace weft::cli {
namespace {

struct BenchArguments {
  std::int64_t size = 0;
  std::string device;
  bool json = false;
};

struct BenchFigure {
  const char* name;
  double seconds;
  double bytes;  ///< 0 where the time is a latency.
  double share_of_copy;
};

using Timed = std::function<void()>;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// A machine's bandwidth drifts, so each piece of work takes turns with the copy.
class Bench {
 public:
  Bench(Timed copy, double copy_bytes) : copy_(std::move(copy)), copy_bytes_(copy_bytes) {
    measure("copy", copy_bytes, copy_);
    figures.front().share_of_copy = 1;
  }

  /// One call of `work` does `steps` times what is reported.
  void measure(const char* name, double bytes, const Timed& work, double steps = 1) {
    constexpr int rounds = 9;
    constexpr double shortest_turn = 0.005;
    seconds_of(work, 3);  // Compiles, and makes plans.
    int calls = 1;
    while (seconds_of(work, calls) * calls < shortest_turn) calls *= 2;
    std::vector<double> times;
    std::vector<double> shares;
    for (int round = 0; round < rounds; ++round) {
      const double copy_rate = bytes > 0 ? copy_bytes_ / seconds_of(copy_, 4) : 1;
      times.push_back(seconds_of(work, calls) / steps);
      shares.push_back(bytes / times.back() / copy_rate);
    }
    figures.push_back({name, median_of(times), bytes, median_of(shares)});
  }

  void require_right(bool is_right) const {
    if (is_right) return;
    throw Error(ErrorCode::device_failed, default_device().id() + " gave a wrong result in " +
                                              figures.back().name + " (run 'weft conformance')");
  }

  std::vector<BenchFigure> figures;

 private:
  static double seconds_of(const Timed& work, int calls) {
    synchronize(default_device());
    Stopwatch watch;
    for (int call = 0; call < calls; ++call) work();
    synchronize(default_device());
    return watch.lap() / calls;
  }

  Timed copy_;
  double copy_bytes_;
};

constexpr auto bench_triad = [](auto i, auto a, auto x, auto y, auto z) { z[i] = a * x[i] + y[i]; };
constexpr auto bench_product = [](auto i, auto x, auto y) { return x[i] * y[i]; };

template <class T>
bool is_all(const std::vector<T>& values, T wanted) {
  return std::ranges::all_of(values, [&](T value) { return value == wanted; });
}

template <class T>
void measure_vectors(Bench& bench, const Array<T>& x, Array<T>& z) {
  const std::int64_t n = x.size();
  const auto bytes = static_cast<double>(n * sizeof(T));
  bench.require_right(is_all<T>(to_host(z), 2));
  const auto y = full<T>(n, 3);
  const auto triad = [&](std::int64_t items, T a) { parallel_for(items, bench_triad, a, x, y, z); };
  bench.measure("triad", 3 * bytes, [&] { triad(n, 4); });
  bench.require_right(is_all<T>(to_host(z), 11));

  for (const std::int64_t items : {n, std::int64_t{1}}) {
    T sum = 0;
    bench.measure(items > 1 ? "dot" : "small_reduction", items > 1 ? 2 * bytes : 0,
                  [&] { sum = parallel_reduce(items, plus, T(0), bench_product, x, y); });
    bench.require_right(std::abs(sum / (6.0 * static_cast<double>(items)) - 1) < 1e-3);
  }

  bench.measure("launch", 0, [&] { triad(1, 5); });
  bench.require_right(is_all<T>(to_host(z.slice(0, 1)), 13));
  bench.measure("launch_and_wait", 0, [&] {
    triad(1, 6);
    synchronize(z.device());
  });
  bench.require_right(is_all<T>(to_host(z.slice(0, 1)), 15));
}

template <class T>
void measure_sparse(Bench& bench, std::int64_t side) {
  auto matrix = poisson3d<T>(side);
  const std::int64_t n = matrix.rows();
  const auto vector_bytes = static_cast<double>(n * sizeof(T));
  const double product_bytes =
      static_cast<double>(matrix.nnz() * (sizeof(T) + 4) + 4 * n) + 2 * vector_bytes;
  auto x = full<T>(n, 1);
  auto b = zeros<T>(n);
  bench.measure("spmv", product_bytes, [&] { multiply(1, matrix, x, 0, b); });
  // A row of A sums to the number of the cube's faces that it touches.
  const std::vector<T> sums = to_host(b);
  std::int64_t wrong = 0;
  for (std::int64_t row = 0; row < n; ++row) {
    int faces = 0;
    for (const std::int64_t place : {row % side, row / side % side, row / side / side}) {
      faces += (place == 0) + (place == side - 1);
    }
    wrong += sums[row] != static_cast<T>(faces);
  }
  bench.require_right(wrong == 0);

  // Too few to converge, which takes more iterations than a side has points.
  const std::int64_t iterations = std::min<std::int64_t>(side / 2, 40);
  Solver<T> solver(std::move(matrix), {"cg", "jacobi", 1e-30, iterations});
  SolveResult result;
  const auto solve = [&] {
    fill(x, T(0));
    result = solver.solve(b, x);
  };
  bench.measure("cg_iteration", product_bytes + 10 * vector_bytes, solve,
                static_cast<double>(iterations));
  bench.require_right(result.iterations == iterations && result.residual < 0.5);
}

template <class T>
std::vector<BenchFigure> measure_device(std::int64_t side) {
  // Longer than the matrix's, to outgrow a large cache.
  const auto x = full<T>(4 * side * side * side, 2);
  auto z = zeros<T>(x.size());
  Bench bench([&] { copy(x, z); }, 2.0 * static_cast<double>(x.size() * sizeof(T)));
  measure_vectors(bench, x, z);
  measure_sparse<T>(bench, side);
  return bench.figures;
}

std::string present_figures(const std::vector<BenchFigure>& figures, const Device& where,
                            std::int64_t side, bool as_json) {
  const char* precision = where.fp64() ? "double" : "float";
  std::vector<Json> results;
  Table table = {{"Work", "Time", "Bandwidth", "Of the copy's"}};
  for (const auto& [name, seconds, bytes, share] : figures) {
    const auto unless_latency = [none = bytes == 0](double value) {
      return none ? Json(nullptr) : Json(value);
    };
    results.push_back(Json::object({{"name", name},
                                    {"seconds", seconds},
                                    {"bytes_per_second", unless_latency(bytes / seconds)},
                                    {"share_of_copy", unless_latency(share)}}));
    auto& row =
        table.emplace_back(std::vector<std::string>{name, fmt::format("{:.2f} us", seconds * 1e6)});
    if (bytes == 0) continue;
    row.push_back(fmt::format("{:.1f} GB/s", bytes / seconds / 1e9));
    row.push_back(fmt::format("{:.0f}%", 100 * share));
  }
  if (as_json) {
    return Json::object({{"device", where.id()},
                         {"precision", precision},
                         {"size", side},
                         {"results", Json::array(results)}})
        .text();
  }
  return render({{"Device", where.id() + ", " + where.name()},
                 {"Problem", fmt::format("poisson3d:{}, in {}", side, precision)}}) +
         '\n' + render(table);
}

Exit run_bench(const BenchArguments& arguments) {
  if (arguments.size != 0 && (arguments.size < 8 || arguments.size > 600)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("--size takes 8 to 600 unknowns a side, not {}", arguments.size));
  }
  const Device where = chosen_device(arguments.device);
  const DeviceScope scope(where);
  const bool is_roomy = where.memory_bytes() >= std::int64_t{6} << 30;
  const std::int64_t side = arguments.size != 0 ? arguments.size : is_roomy ? 200 : 100;
  const auto figures = where.fp64() ? measure_device<double>(side) : measure_device<float>(side);
  print(present_figures(figures, where, side, arguments.json));
  return Exit::done;
}

}  // namespace

Command bench_command() {
  const auto arguments = std::make_shared<BenchArguments>();
  return {.name = "bench",
          .summary = "Measure a device, beside its own copy bandwidth",
          .options = {device_option(arguments->device),
                      {"--size", "N", "The unknowns a side of the problem; 0 goes by the memory",
                       &arguments->size},
                      json_option(arguments->json)},
          .examples =
              "  weft bench\n"
              "  weft bench --device opencl --size 100 --json",
          .run = [arguments] { return run_bench(*arguments); }};
}

}  // namespace weft::cli
