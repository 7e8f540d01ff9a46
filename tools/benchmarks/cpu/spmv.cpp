// y = A x and Y = A X, on generated matrices and on real ones.

#include <cstdlib>
#include <filesystem>
#include <set>

#include "block_products.hpp"
#include "cases.hpp"
#include "operands.hpp"
#include "weft/weft.hpp"

namespace weft::benchmark {
namespace {

/// The target holds against the first of the peers, which is the fastest.
template <class T>
void compare_products(Report& report, const std::string& name, const HostCsr<T>& host,
                      double target, std::span<const ProductPeer> rivals) {
  const auto real_x = random_values(host.cols, 2);
  std::vector<T> host_x(real_x.begin(), real_x.end());
  if constexpr (!std::is_same_v<T, double>) {
    for (T& element : host_x) element *= T(0.6, 0.8);
  }
  const std::vector<T> expected = host.times(host_x);
  const Csr<T> matrix = host.on_device();
  const auto our_x = to_device(host_x);
  const PeerMatrix peer_matrix(host);
  const PeerArray peer_x(host_x);
  for (const ProductPeer& peer : rivals) {
    auto our_y = zeros<T>(host.rows());
    const PeerArray peer_y(std::vector<T>(host.rows()));
    const auto prepare = std::get<PrepareProduct<T>>(std::pair(peer.real, peer.complex));
    const auto ours = [&] { multiply(1.0, matrix, our_x, 0.0, our_y); };
    const Comparison times =
        compare(ours, prepare(peer_matrix.arrays(), peer_x.data(), peer_y.data()));
    // Once more into fresh memory, since an early product could have left the right y.
    our_y = zeros<T>(host.rows());
    ours();
    report.add("SpMV, " + name, peer.name, times, target,
               agree(to_host(our_y), expected, 1e-13) && agree(peer_y.values(), expected, 1e-13));
  }
}

// What a new matrix's first products take beyond as many of its later ones.
void compare_planning(Report& report, const std::string& name, const HostCsr<>& host) {
  constexpr int first_products = 4;
  const Csr<double> original = host.on_device();
  const auto host_x = random_values(host.cols, 2);
  const auto x = to_device(host_x);
  auto y = zeros<double>(host.rows());
  const auto products = [&](const Csr<double>& matrix) {
    return seconds_of([&] {
      for (int k = 0; k < first_products; ++k) multiply(1.0, matrix, x, 0.0, y);
    });
  };
  products(original);
  const Comparison times =
      detail::take_turns([&] { return products(original.clone()) - products(original); },
                         [&] { return 20 * products(original) / first_products; }, Method().rounds);
  report.add("Plan, " + name, "20 products", times, 1,
             agree(to_host(y), host.times(host_x), 1e-13));
}

void compare_blocks(Report& report, const std::string& name, const HostCsr<>& host) {
  BlockProducts products(host);
  const Comparison times = compare([&] { products.together(); }, [&] { products.in_turn(); });
  report.add("SpMM, 8 columns, " + name, "8 SpMVs", times, 2, products.are_right());
}

void compare_indices(Report& report, const std::string& name, const HostCsr<>& host) {
  const auto wide = host.on_device<std::int64_t>();
  const auto narrow = host.on_device();
  const auto host_x = random_values(host.cols, 2);
  const auto x = to_device(host_x);
  auto wide_y = zeros<double>(host.rows());
  auto narrow_y = zeros<double>(host.rows());
  const Comparison times = compare([&] { multiply(1.0, wide, x, 0.0, wide_y); },
                                   [&] { multiply(1.0, narrow, x, 0.0, narrow_y); });
  const std::vector<double> expected = host.times(host_x);
  report.add("SpMV, 64-bit, " + name, "32-bit indices", times, 0.87,
             agree(to_host(wide_y), expected, 1e-13) && agree(to_host(narrow_y), expected, 1e-13));
}

void on_large_matrices(Report& report,
                       void (*measure)(Report&, const std::string&, const HostCsr<>&)) {
  const auto on = [&](const std::string& name, auto make) {
    if (report.wants(name)) measure(report, name, make());
  };
  on("7-point 150^3", [] { return stencil_matrix(150, 7); });
  // The columns of a block lie whole pages apart, and so compete for the same sets of the cache.
  on("7-point 160^3", [] { return stencil_matrix(160, 7); });
  on("27-point 100^3", [] { return stencil_matrix(100, 27); });
  on("3x3 blocks, 29M", [] { return stencil_matrix(50, 27, 3); });
  on("mesh, 14M", [] { return mesh_matrix(100); });
  on("irregular band, 26M", [] { return band_matrix(1'000'000, 10'000); });
  on("R-MAT 20", [] { return rmat_matrix(20); });
}

}  // namespace

void spmm_case(Report& report) { on_large_matrices(report, compare_blocks); }

void wide_indices_case(Report& report) { on_large_matrices(report, compare_indices); }

void spmv_case(Report& report) {
  const auto measure = [&](const std::string& name, double target, auto make) {
    if (!report.wants(name)) return;
    const HostCsr<> host = make();
    compare_products(report, name, host, target, peers().products);
    compare_planning(report, name, host);
  };
  measure("7-point 160^3", 1.25, [] { return stencil_matrix(160, 7); });
  measure("27-point 100^3", 1.2, [] { return stencil_matrix(100, 27); });
  measure("3x3 blocks, 29M", 1.4, [] { return stencil_matrix(50, 27, 3); });
  measure("irregular band, 26M", 1.2, [] { return band_matrix(1'000'000, 10'000); });
  measure("R-MAT 20", 1.6, [] { return rmat_matrix(20); });
  measure("7-point 30^3, in cache", 2, [] { return stencil_matrix(30, 7); });
  measure("irregular band, in cache", 1.4, [] { return band_matrix(10'000, 1000); });
}

void collection_case(Report& report) {
  const char* data = std::getenv("WEFT_TEST_DATA");
  if (data == nullptr || *data == 0) {
    return Report::skip("collection", "WEFT_TEST_DATA names no folder with matrices/");
  }
  std::set<std::filesystem::path> files;
  for (const auto& file :
       std::filesystem::directory_iterator(std::filesystem::path(data) / "matrices")) {
    if (file.path().filename().string().find(".mtx") != std::string::npos) files.insert(file);
  }
  const auto fastest = std::span(peers().products).first(1);
  for (const std::filesystem::path& file : files) {
    const std::string name = file.stem().stem().string();
    if (!report.wants(name)) continue;
    const auto complex = host_copy(read_matrix_market<std::complex<double>>(file));
    if (std::ranges::any_of(complex.values, [](auto value) { return value.imag() != 0; })) {
      compare_products(report, name, complex, 0.95, fastest);
    } else {
      compare_products(report, name, host_copy(read_matrix_market<double>(file)), 0.95, fastest);
    }
  }
}

}  // namespace weft::benchmark
