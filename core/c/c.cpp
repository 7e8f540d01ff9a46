#include "weft/c.h"

#include <sstream>
#include <variant>

#include "weft/error.hpp"
#include "weft/io/matrix_file.hpp"
#include "weft/solvers/catalog.hpp"
#include "weft/solvers/solver.hpp"
#include "weft/sparse/multiply.hpp"

namespace {

using namespace weft;

template <class T>
using Matrix = Csr<T>;
/// In the order of the header's value types.
template <template <class> class Of>
using OfAnyValue =
    std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>>;

thread_local std::string last_error;

void require(bool holds, const char* otherwise, ErrorCode code = ErrorCode::invalid_argument) {
  if (!holds) throw Error(code, otherwise);
}

int failure(int status, const char* cause) noexcept {
  try {
    last_error = cause;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return status;
}

template <class Work>
int status_of(const Work& work) noexcept try {
  work();
  return WEFT_SUCCESS;
} catch (const Error& error) {
  return failure(static_cast<int>(error.code()), error.what());
} catch (const std::bad_alloc&) {
  return failure(WEFT_ERROR_OUT_OF_MEMORY, "out of memory");
} catch (const std::exception& error) {
  return failure(WEFT_ERROR_SYSTEM, error.what());
}

template <class Make>
OfAnyValue<Matrix> of_value_type(std::int32_t type, const char* device_id, const Make& make) {
  const DeviceScope scope(device_id != nullptr && *device_id != 0 ? device(device_id)
                                                                  : default_device());
  switch (type) {
    case WEFT_REAL32: return make(float{});
    case WEFT_REAL64: return make(double{});
    case WEFT_COMPLEX64: return make(std::complex<float>{});
    case WEFT_COMPLEX128: return make(std::complex<double>{});
    default: throw Error(ErrorCode::invalid_argument, "the value type is not known");
  }
}

template <class T>
std::span<T> elements_at(T* first, std::int64_t count) {
  require(count >= 0, "a size is negative");
  require(first != nullptr || count == 0, "an array is NULL");
  return {first, static_cast<std::size_t>(count)};
}

/// Counted from 0. They must lie below `limit` then.
Array<std::int32_t> indices_of(const weft_entries& entries, const void* list, std::int64_t count,
                               std::int64_t limit) {
  std::vector<std::int32_t> indices;
  const auto take = [&](const auto* given) {
    indices.reserve(elements_at(given, count).size());
    for (const std::int64_t index : elements_at(given, count)) {
      if (index < entries.index_base || index - entries.index_base >= limit) {
        throw Error(ErrorCode::invalid_argument,
                    "the index " + std::to_string(index) + " is outside " +
                        std::to_string(entries.index_base) + ".." +
                        std::to_string(limit - 1 + entries.index_base));
      }
      indices.push_back(static_cast<std::int32_t>(index - entries.index_base));
    }
  };
  entries.index_bytes == 4 ? take(static_cast<const std::int32_t*>(list))
                           : take(static_cast<const std::int64_t*>(list));
  return to_device(indices);
}

template <class T>
Matrix<T> matrix_of(const weft_entries& entries) {
  const auto& [layout, type, index_bytes, base, rows, cols, count, first, second, given] = entries;
  require(index_bytes == 4 || index_bytes == 8, "index_bytes is 4 or 8");
  require(base == 0 || base == 1, "index_base is 0 or 1");
  require(layout >= WEFT_CSR && layout <= WEFT_TRIPLETS, "the layout is not known");
  require(std::min({rows, cols, count}) >= 0, "a size is negative");
  require(std::max({rows, cols, count}) < INT32_MAX,
          "the C interface takes fewer than 2^31 rows and entries", ErrorCode::overflow);
  Array<T> values = to_device(elements_at(static_cast<const T*>(given), count));
  if (layout == WEFT_TRIPLETS) {
    return Matrix<T>::from_triplets(rows, cols, indices_of(entries, first, count, rows),
                                    indices_of(entries, second, count, cols), values);
  }
  const auto [lines, width] = layout == WEFT_CSR ? std::pair(rows, cols) : std::pair(cols, rows);
  auto offsets = indices_of(entries, first, lines + 1, count + 1);
  auto others = indices_of(entries, second, count, width);
  if (layout == WEFT_CSR)
    return {rows, cols, std::move(offsets), std::move(others), std::move(values)};
  return to_csr(Csc<T>(rows, cols, std::move(offsets), std::move(others), std::move(values)));
}

SolverOptions options_of(const char* text) {
  SolverOptions options;
  std::istringstream words(text != nullptr ? text : "");
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('=');
    require(sign != std::string::npos,
            "write each option as name=value, with spaces between options");
    set_option(options, word.substr(0, sign), word.substr(sign + 1));
  }
  return options;
}

}  // namespace

struct weft_matrix {
  OfAnyValue<Matrix> held;
};

struct weft_solver {
  OfAnyValue<Solver> held;
};

const char* weft_last_error() { return last_error.c_str(); }

int weft_matrix_create(const weft_entries* entries, const char* device, weft_matrix** matrix) {
  return status_of([&] {
    require(entries != nullptr && matrix != nullptr, "an argument is NULL");
    *matrix = nullptr;
    *matrix = new weft_matrix{of_value_type(entries->value_type, device,
                                            [&]<class T>(T) { return matrix_of<T>(*entries); })};
  });
}

int weft_matrix_read(const char* path, int32_t value_type, const char* device,
                     weft_matrix** matrix) {
  return status_of([&] {
    require(path != nullptr && matrix != nullptr, "an argument is NULL");
    *matrix = nullptr;
    *matrix = new weft_matrix{of_value_type(value_type, device, [&]<class T>(T) {
      return to_device(MatrixReader(path).read_csr<T>());
    })};
  });
}

int weft_matrix_shape(const weft_matrix* matrix, int64_t* rows, int64_t* cols) {
  return status_of([&] {
    require(matrix != nullptr && rows != nullptr && cols != nullptr, "an argument is NULL");
    std::visit([&](const auto& a) { *rows = a.rows(), *cols = a.cols(); }, matrix->held);
  });
}

int weft_matrix_multiply(const weft_matrix* matrix, const void* x, void* y) {
  return status_of([&] {
    require(matrix != nullptr, "the matrix is NULL");
    std::visit(
        [&]<class T>(const Matrix<T>& a) {
          auto product = uninitialized<T>(a.device(), a.rows());
          multiply(1, a, to_device(a.device(), elements_at(static_cast<const T*>(x), a.cols())), 0,
                   product);
          copy(product, elements_at(static_cast<T*>(y), a.rows()));
        },
        matrix->held);
  });
}

void weft_matrix_destroy(weft_matrix* matrix) { delete matrix; }

int weft_solver_create(const weft_matrix* matrix, const char* options, weft_solver** solver) {
  return status_of([&] {
    require(matrix != nullptr && solver != nullptr, "an argument is NULL");
    *solver = nullptr;
    *solver =
        std::visit([&](const auto& a) { return new weft_solver{Solver(a, options_of(options))}; },
                   matrix->held);
  });
}

int weft_solver_update(weft_solver* solver, const weft_matrix* matrix) {
  return status_of([&] {
    require(solver != nullptr && matrix != nullptr, "an argument is NULL");
    require(solver->held.index() == matrix->held.index(), "the matrix has another value type");
    std::visit([&]<class T>(Solver<T>& held) { held.update(std::get<Matrix<T>>(matrix->held)); },
               solver->held);
  });
}

int weft_solver_solve(weft_solver* solver, int64_t columns, const void* b, void* x,
                      weft_result* result) {
  std::vector<SolveResult> results;
  int status = status_of([&] {
    require(solver != nullptr, "the solver is NULL");
    require(columns >= 0 && columns < INT32_MAX, "the number of columns is out of range");
    std::visit(
        [&]<class T>(Solver<T>& held) {
          const std::int64_t n = held.rows();
          const std::span<T> solutions = elements_at(static_cast<T*>(x), n * columns);
          const Dense<T> given(
              n, columns,
              to_device(held.device(), elements_at(static_cast<const T*>(b), n * columns)));
          Dense<T> found(n, columns, to_device(held.device(), solutions));
          results = held.solve(given, found);
          copy(found.values(), solutions);
        },
        solver->held);
  });
  weft_result all{};
  const auto worse = [](double before, double now) {
    return std::isnan(before) || now <= before ? before : now;
  };
  for (const SolveResult& one : results) {
    all = {std::max(all.iterations, one.iterations), worse(all.residual, one.residual),
           worse(all.scaled_residual, one.scaled_residual)};
    if (!one.converged && status == WEFT_SUCCESS)
      status = failure(WEFT_NOT_CONVERGED, one.reason.c_str());
  }
  if (result != nullptr) *result = all;
  return status;
}

void weft_solver_destroy(weft_solver* solver) { delete solver; }
