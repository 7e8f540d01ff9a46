#include <complex>
#define MKL_Complex16 std::complex<double>  // NOLINT(readability-identifier-naming)
#include <mkl_pardiso.h>
#include <mkl_service.h>
#include <mkl_spblas.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>

#include "peers.hpp"

namespace weft::benchmark {
namespace {

using MklMatrix = std::shared_ptr<sparse_matrix>;

constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, {}, SPARSE_DIAG_NON_UNIT};
constexpr sparse_operation_t plain = SPARSE_OPERATION_NON_TRANSPOSE;

void require_mkl(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) {
    throw std::runtime_error("MKL failed with status " + std::to_string(status));
  }
}

template <class T, class Create>
MklMatrix mkl_matrix(const CsrArrays<T>& a, Create create) {
  sparse_matrix_t made = nullptr;
  require_mkl(create(&made, SPARSE_INDEX_BASE_ZERO, a.rows, a.cols, a.offsets, a.offsets + 1,
                     a.columns, a.values));
  return {made, mkl_sparse_destroy};
}

template <class T, auto create, auto multiply>
Work mkl_product(const CsrArrays<T>& a, const T* x, T* y) {
  const MklMatrix matrix = mkl_matrix(a, create);
  require_mkl(mkl_sparse_set_mv_hint(matrix.get(), plain, general, 1'000'000));
  require_mkl(mkl_sparse_optimize(matrix.get()));
  return [=] { require_mkl(multiply(plain, 1, matrix.get(), general, x, 0, y)); };
}

Square mkl_square(const CsrArrays<double>& a) {
  const MklMatrix matrix = mkl_matrix(a, mkl_sparse_d_create_csr);
  const auto square = std::make_shared<MklMatrix>();
  return {[=] {
            square->reset();
            sparse_matrix_t made = nullptr;
            require_mkl(mkl_sparse_spmm(plain, matrix.get(), matrix.get(), &made));
            square->reset(made, mkl_sparse_destroy);
            require_mkl(mkl_sparse_order(made));
          },
          [=] {
            sparse_index_base_t base{};
            CsrArrays<double> c{};
            std::int32_t* ends = nullptr;
            require_mkl(mkl_sparse_d_export_csr(square->get(), &base, &c.rows, &c.cols, &c.offsets,
                                                &ends, &c.columns, &c.values));
            return ends[c.rows - 1];
          },
          [=](const std::vector<double>& x) {
            std::vector<double> y(a.rows);
            require_mkl(mkl_sparse_d_mv(plain, 1, square->get(), general, x.data(), 0, y.data()));
            return y;
          }};
}

/// From 1. Of a symmetric matrix PARDISO takes the upper triangle, with the whole diagonal.
struct PardisoMatrix {
  PardisoMatrix(const CsrArrays<double>& a, Symmetry symmetry)
      : size(a.rows),
        type(symmetry == Symmetry::general    ? 11
             : symmetry == Symmetry::definite ? 2
                                              : -2) {
    const bool is_upper = symmetry != Symmetry::general;
    for (int row = 0; row < size; ++row) {
      if (is_upper) {
        columns.push_back(row + 1);
        values.push_back(0);
      }
      for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        if (is_upper && a.columns[k] == row) values.back() = a.values[k];
        if (is_upper && a.columns[k] <= row) continue;
        columns.push_back(a.columns[k] + 1);
        values.push_back(a.values[k]);
      }
      offsets.push_back(static_cast<int>(columns.size()) + 1);
    }
  }

  int size;
  int type;
  std::vector<int> offsets{1};
  std::vector<int> columns;
  std::vector<double> values;
};

class Pardiso {
 public:
  enum Phase { release = -1, analyse_and_factor = 12, factor = 22, solve = 33 };

  explicit Pardiso(std::shared_ptr<const PardisoMatrix> matrix) : a_(std::move(matrix)) {
    if (a_->type != -2) return;
    // METIS, refinement, scaling and matching, as its manual advises for saddle points.
    for (const auto& [number, value] :
         {std::pair{1, 1}, {2, 2}, {8, 4}, {10, 8}, {11, 1}, {13, 1}, {21, 1}}) {
      settings_[number - 1] = value;
    }
  }
  Pardiso(const Pardiso&) = delete;
  Pardiso& operator=(const Pardiso&) = delete;
  ~Pardiso() { call(release, nullptr, nullptr, 1); }

  void run(Phase phase, const double* b = nullptr, double* x = nullptr, int columns = 1) {
    const int error = call(phase, b, x, columns);
    if (error != 0) throw std::runtime_error("PARDISO failed with error " + std::to_string(error));
  }

 private:
  int call(int phase, const double* b, double* x, int columns) {
    const int one = 1;
    const int silent = 0;
    int error = 0;
    pardiso(static_cast<void*>(state_.data()), &one, &one, &a_->type, &phase, &a_->size,
            a_->values.data(), a_->offsets.data(), a_->columns.data(), nullptr, &columns,
            settings_.data(), &silent, const_cast<double*>(b), x, &error);
    return error;
  }

  std::shared_ptr<const PardisoMatrix> a_;
  std::array<void*, 64> state_{};
  std::array<int, 64> settings_{};  ///< All 0 stands for its defaults.
};

std::function<PeerFactors()> pardiso_factors(const CsrArrays<double>& a, Symmetry symmetry) {
  return [matrix = std::make_shared<const PardisoMatrix>(a, symmetry)] {
    const auto solver = std::make_shared<Pardiso>(matrix);
    solver->run(Pardiso::analyse_and_factor);
    return PeerFactors{[=] { solver->run(Pardiso::factor); },
                       [=](const double* b, double* x, int columns) {
                         solver->run(Pardiso::solve, b, x, columns);
                       }};
  };
}

}  // namespace

void add_mkl(Peers& peers, int threads) {
  mkl_set_num_threads(threads);
  peers.products.push_back(
      {"MKL", mkl_product<double, mkl_sparse_d_create_csr, mkl_sparse_d_mv>,
       mkl_product<std::complex<double>, mkl_sparse_z_create_csr, mkl_sparse_z_mv>});
  peers.squares.push_back({"MKL", mkl_square});
  peers.direct.push_back({"PARDISO", pardiso_factors});
}

}  // namespace weft::benchmark
