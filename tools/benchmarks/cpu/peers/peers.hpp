#pragma once

// What each peer offers. One that the build did not find is in no list.

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

namespace weft::benchmark {

using Work = std::function<void()>;

template <class T>
struct CsrArrays {
  std::int32_t rows;
  std::int32_t cols;
  std::int32_t* offsets;
  std::int32_t* columns;
  T* values;
};

struct VectorPeer {
  const char* name;
  void (*axpy)(std::int64_t n, double a, const double* x, double* y);
  double (*dot)(std::int64_t n, const double* x, const double* y);
  void (*inclusive_scan)(std::int64_t n, const double* from, double* to);
};

/// Does all that the peer can do in advance, and gives the work of y = A x.
template <class T>
using PrepareProduct = Work (*)(const CsrArrays<T>& matrix, const T* x, T* y);

struct ProductPeer {
  const char* name;
  PrepareProduct<double> real;
  PrepareProduct<std::complex<double>> complex;
};

struct Square {
  /// Drops the last A A, and makes a new one with sorted rows.
  Work make;
  /// Its entries, and its product with a vector.
  std::function<std::int64_t()> entries;
  std::function<std::vector<double>(const std::vector<double>& x)> times;
};

struct SquarePeer {
  const char* name;
  Square (*prepare)(const CsrArrays<double>& matrix);
};

enum class Symmetry { general, symmetric, definite };

struct PeerFactors {
  /// Again, on the same analysis.
  Work refactor;
  std::function<void(const double* b, double* x, int columns)> solve;
};

struct DirectPeer {
  const char* name;
  /// Converts the matrix, and gives the work of analysing and factoring it.
  std::function<PeerFactors()> (*prepare)(const CsrArrays<double>& matrix, Symmetry symmetry);
};

struct Peers {
  std::vector<VectorPeer> vectors;
  std::vector<ProductPeer> products;  ///< The fastest first.
  std::vector<SquarePeer> squares;
  std::vector<DirectPeer> direct;
};

/// With as many threads as the default device has.
const Peers& peers();

// One file for each.
void add_eigen(Peers& peers, int threads);
void add_graphblas(Peers& peers, int threads);
void add_mkl(Peers& peers, int threads);
void add_openmp(Peers& peers, int threads);
void add_tbb(Peers& peers, int threads);

}  // namespace weft::benchmark
