// SpMV against cuSPARSE, which has its own copy of the matrix, and SpMM against Weft's SpMVs.

#include <limits>

#include "block_products.hpp"
#include "library_product.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {
namespace {

void measure_products(Bench& bench, const std::string& name, const HostCsr<>& host, double target) {
  const int n = host.rows();
  const std::vector<double> host_x = random_values(n, 2);
  const std::vector<double> expected = host.times(host_x);
  const Csr<double> matrix = host.on_device();
  auto x = to_device(host_x);
  auto y = zeros<double>(n);
  const auto poison = full(n, std::numeric_limits<double>::quiet_NaN());
  const auto is_right = [&](const Work& work) {
    weft::copy(poison, y);
    work();
    return agree(to_host(y), expected, 1e-12);
  };

  // ALG1 is cuSPARSE's fastest. The plugin calls ALG2, whose results repeat exactly.
  const LibraryProduct library(bench.native, host, x.native_handle(), y.native_handle(),
                               CUSPARSE_SPMV_CSR_ALG1);
  const Work peer = [&] { library.run(); };
  for (const bool generic : {true, false}) {
    const Work weft = [&] { multiply(1.0, matrix, x, 0.0, y, {.generic = generic}); };
    const Comparison times = bench.compare_on_device(weft, peer);
    const std::string label = "SpMV, " + name + (generic ? ", generic" : "");
    bench.report.add(label, "cuSPARSE", times, target, is_right(weft) && is_right(peer));
    bench.note_bandwidth(label, 12.0 * host.offsets.back() + 20.0 * n, times);
  }

  const auto wide = host.on_device<std::int64_t>();
  const Work with_wide = [&] { multiply(1.0, wide, x, 0.0, y); };
  const Work with_narrow = [&] { multiply(1.0, matrix, x, 0.0, y); };
  const Comparison by_indices = bench.compare_on_device(with_wide, with_narrow);
  bench.report.add("SpMV, 64-bit, " + name, "32-bit indices", by_indices, 0.87,
                   is_right(with_wide));

  BlockProducts products(host);
  const Comparison by_columns =
      bench.compare_on_device([&] { products.together(); }, [&] { products.in_turn(); });
  bench.report.add("SpMM, 8 columns, " + name, "8 SpMVs", by_columns, 2, products.are_right());
}

}  // namespace

void run_sparse_cases(Bench& bench) {
  measure_products(bench, "7-point 200^3", stencil_matrix(200, 7), 1.4);
  measure_products(bench, "3x3 blocks", stencil_matrix(50, 27, 3), 1.0);
  measure_products(bench, "irregular band", band_matrix(1'000'000, 10'000), 1.0);
  measure_products(bench, "power law", power_law_matrix(2'000'000), 1.0);
}

}  // namespace weft::benchmark
