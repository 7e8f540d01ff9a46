#include <dlfcn.h>

#include "cases.hpp"
#include "operands.hpp"
#include "weft/dense/multiply.hpp"
#include "weft/solvers/factorization.hpp"

namespace weft::benchmark {
namespace {

// It is opened here rather than linked, since MKL has the same names, and since its threads would
// disturb the other cases.
class OpenBlas {
 public:
  explicit OpenBlas(int threads) {
    if (is_there()) call("openblas_set_num_threads", threads);
  }

  [[nodiscard]] bool is_there() const { return library_ != nullptr; }

  /// Y = op(A) X for packed matrices, where Y is m by n.
  void multiply(bool is_transposed, int m, int n, int k, const double* a, const double* x,
                double* y) const {
    constexpr int column_major = 102;
    constexpr int plain = 111;
    constexpr int transpose = 112;
    const int operation = is_transposed ? transpose : plain;
    const int rows = is_transposed ? k : m;
    const int cols = is_transposed ? m : k;
    if (n == 1) {
      call("cblas_dgemv", column_major, operation, rows, cols, 1.0, a, rows, x, 1, 0.0, y, 1);
    } else {
      call("cblas_dgemm", column_major, operation, plain, m, n, k, 1.0, a, rows, x, k, 0.0, y, m);
    }
  }

  /// As SciPy does it: LU of a copy, and one solve in place.
  void solve(int n, const std::vector<double>& a, double* x) const {
    std::vector<double> factors = a;
    std::vector<int> pivots(n);
    const int one = 1;
    int status = 0;
    call("dgetrf_", &n, &n, factors.data(), &n, pivots.data(), &status);
    call("dgetrs_", "N", &n, &one, factors.data(), &n, pivots.data(), x, &n, &status,
         std::size_t{1});
  }

 private:
  template <class... Args>
  void call(const char* name, Args... args) const {
    reinterpret_cast<void (*)(Args...)>(dlsym(library_, name))(args...);
  }

  void* library_ = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
};

struct DenseShape {
  const char* name;
  bool is_transposed;
  int m;
  int n;
  int k;
  double generic_target;  ///< 0 where arithmetic sets the pace, and only a BLAS can keep up.
};

constexpr DenseShape dense_shapes[] = {{"D x, 4000^2", false, 4000, 1, 4000, 0.8},
                                       {"D^T x, 4000^2", true, 4000, 1, 4000, 0.8},
                                       {"D D, 1500^2", false, 1500, 1500, 1500, 0},
                                       {"V c, 1e6 x 30", false, 1'000'000, 1, 30, 0.8},
                                       {"V^T w, 1e6 x 30", true, 30, 1, 1'000'000, 0.8},
                                       {"V C, 1e6 x 16", false, 1'000'000, 16, 16, 0.8},
                                       {"V^T V, 1e6 x 16", true, 16, 16, 1'000'000, 0.8}};

void measure_dense(Report& report, const OpenBlas& peer, const DenseShape& shape) {
  const auto host_a = random_values(std::int64_t{shape.m} * shape.k, 1);
  const auto host_x = random_values(std::int64_t{shape.k} * shape.n, 2);
  const bool is_gram = shape.is_transposed && shape.m == shape.n;
  const Dense<double> a(shape.is_transposed ? shape.k : shape.m,
                        shape.is_transposed ? shape.m : shape.k, to_device(host_a));
  const Dense<double> x(shape.k, shape.n, to_device(host_x));
  const PeerArray peer_a(host_a);
  const PeerArray peer_x(host_x);
  const PeerArray peer_y(std::vector<double>(std::int64_t{shape.m} * shape.n));
  const Operation operation = shape.is_transposed ? Operation::transpose : Operation::plain;
  // OpenBLAS's threads spin for about a tenth of a second after a call.
  const Method method{.rest = std::chrono::milliseconds(150)};

  for (const bool generic : {false, true}) {
    if (generic && shape.generic_target == 0) continue;
    auto y = Dense<double>::zeros(shape.m, shape.n);
    const Comparison times =
        compare([&] { multiply(1.0, a, is_gram ? a : x, 0.0, y, {operation, generic}); },
                [&] {
                  peer.multiply(shape.is_transposed, shape.m, shape.n, shape.k, peer_a.data(),
                                is_gram ? peer_a.data() : peer_x.data(), peer_y.data());
                },
                method);
    report.add(shape.name + std::string(generic ? ", generic" : ""), "OpenBLAS", times,
               generic ? shape.generic_target : 0.9,
               agree(to_host(y.values()), peer_y.values(), 1e-12));
  }
}

void measure_dense_lu(Report& report, const OpenBlas& peer, int n) {
  const std::string name = "Dense LU, " + std::to_string(n) + "^2";
  if (!report.wants(name)) return;
  const auto host_a = random_values(std::int64_t{n} * n, 1);
  const auto host_b = random_values(n, 2);
  const Dense<double> a(n, n, to_device(host_a));
  const auto b = to_device(host_b);
  auto x = zeros<double>(n);
  std::vector<double> peer_x;
  const Method method{.rounds = std::min(Method().rounds, n > 1000 ? 5 : 25),
                      .rest = std::chrono::milliseconds(150)};
  const Comparison times = compare([&] { Factorization(a).solve(b, x); },
                                   [&] {
                                     peer_x = host_b;
                                     peer.solve(n, host_a, peer_x.data());
                                   },
                                   method);
  report.add(name, "OpenBLAS", times, 0.9, agree(to_host(x), peer_x, 1e-8));
}

}  // namespace

// Y = op(A) X, as the CPU plugin does it and by the generic kernels.
void dense_case(Report& report) {
  const OpenBlas peer(default_device().compute_units());
  if (!peer.is_there()) return Report::skip("dense", "it needs OpenBLAS");
  for (const DenseShape& shape : dense_shapes) {
    if (report.wants(shape.name)) measure_dense(report, peer, shape);
  }
  for (const int n : {200, 1000, 4000}) measure_dense_lu(report, peer, n);
}

}  // namespace weft::benchmark
