/* Weft's matrices and solvers for C, and for any language that can call C. Link libweft_c.
 *
 * All arrays are in the host's memory, and are copied. No function keeps a pointer that it was
 * given.
 */
#ifndef WEFT_C_H
#define WEFT_C_H

#include <stdint.h>

#if defined(_WIN32) && defined(weft_c_EXPORTS)
#define WEFT_C_API __declspec(dllexport)
#elif defined(_WIN32)
#define WEFT_C_API __declspec(dllimport)
#else
#define WEFT_C_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C. */

/* What each function returns. For any but success, weft_last_error gives the cause. */
enum {
  WEFT_SUCCESS = 0,
  WEFT_ERROR_INVALID_ARGUMENT = 1,
  WEFT_ERROR_BAD_FILE = 2,
  WEFT_ERROR_UNAVAILABLE = 3, /* The device is not there. */
  WEFT_ERROR_UNSUPPORTED = 4,
  WEFT_ERROR_OVERFLOW = 5,
  WEFT_ERROR_KERNEL = 6,
  WEFT_ERROR_OUT_OF_MEMORY = 7,
  WEFT_ERROR_COMPILER = 8,
  WEFT_ERROR_DEVICE = 9,
  WEFT_ERROR_SYSTEM = 10,
  WEFT_NOT_CONVERGED = 100 /* x holds the last iterate. */
};

/* Value types. A complex number is two reals, side by side. */
enum { WEFT_REAL32 = 0, WEFT_REAL64 = 1, WEFT_COMPLEX64 = 2, WEFT_COMPLEX128 = 3 };

/* What the two index arrays of a matrix hold. */
enum {
  WEFT_CSR = 0,     /* rows + 1 offsets, and a column for each entry */
  WEFT_CSC = 1,     /* cols + 1 offsets, and a row for each entry */
  WEFT_TRIPLETS = 2 /* a row, and a column, for each entry */
};

typedef struct weft_matrix weft_matrix;
typedef struct weft_solver weft_solver;

/* Entries may come in any order within a row or a column, and repeats are summed. */
typedef struct weft_entries {
  int32_t layout;
  int32_t value_type;
  int32_t index_bytes; /* 4 or 8 */
  int32_t index_base;  /* 0 or 1, for the offsets too */
  int64_t rows;
  int64_t cols;
  int64_t count;
  const void* first;
  const void* second;
  const void* values;
} weft_entries;

/* Over all columns: the most iterations, and the largest residuals. */
typedef struct weft_result {
  int64_t iterations;
  double residual;
  double scaled_residual;
} weft_result;

/* The text of this thread's last failure. It lasts until the thread's next. */
WEFT_C_API const char* weft_last_error(void);

/* `device` is an id such as "cuda:0". NULL or "" stands for the default. */
WEFT_C_API int weft_matrix_create(const weft_entries* entries, const char* device,
                                  weft_matrix** matrix);
/* From a file in any format that Weft reads. */
WEFT_C_API int weft_matrix_read(const char* path, int32_t value_type, const char* device,
                                weft_matrix** matrix);
WEFT_C_API int weft_matrix_shape(const weft_matrix* matrix, int64_t* rows, int64_t* cols);
/* y = A x, in the matrix's value type. */
WEFT_C_API int weft_matrix_multiply(const weft_matrix* matrix, const void* x, void* y);
/* Both functions that destroy take NULL too. */
WEFT_C_API void weft_matrix_destroy(weft_matrix* matrix);

/* `options` is NULL, or a text such as "method=cg preconditioner=amg rtol=1e-10". The matrix may be
 * destroyed afterwards. */
WEFT_C_API int weft_solver_create(const weft_matrix* matrix, const char* options,
                                  weft_solver** solver);
/* Takes the values of a matrix with the same pattern. */
WEFT_C_API int weft_solver_update(weft_solver* solver, const weft_matrix* matrix);
/* b and x have `columns` columns, one after another. x holds the initial guess. `result` may be
 * NULL. */
WEFT_C_API int weft_solver_solve(weft_solver* solver, int64_t columns, const void* b, void* x,
                                 weft_result* result);
WEFT_C_API void weft_solver_destroy(weft_solver* solver);

/* NOLINTEND(modernize-*, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif
