/* The shim is the first library in the plugin's private namespace, so the others there call its
 * functions in the place of the C library's and the BLAS's. */
#ifndef WEFT_CPU_SHIM_H
#define WEFT_CPU_SHIM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The arguments of the Fortran BLAS, without the lengths of its strings. */
#define WEFT_GEMM_PARAMETERS                                                                       \
  const char *op_a, const char *op_b, const int *m, const int *n, const int *k, const void *alpha, \
      const void *a, const int *lda, const void *b, const int *ldb, const void *beta, void *c,     \
      const int *ldc
#define WEFT_TRSM_PARAMETERS                                                                  \
  const char *side, const char *triangle, const char *op, const char *diagonal, const int *m, \
      const int *n, const void *alpha, const void *a, const int *lda, void *b, const int *ldb
#define WEFT_GEMV_PARAMETERS                                                                    \
  const char *op, const int *m, const int *n, const void *alpha, const void *a, const int *lda, \
      const void *x, const int *x_step, const void *beta, void *y, const int *y_step

/* Each gives 0 to abandon the work that called it. */
typedef struct weft_shim_blas {
  int (*gemm)(WEFT_GEMM_PARAMETERS);
  int (*trsm)(WEFT_TRSM_PARAMETERS);
  int (*gemv)(WEFT_GEMV_PARAMETERS);
} weft_shim_blas;

/* The variable `weft_shim`. The plugin fills in all but `run` before it loads what needs them. */
typedef struct weft_shim_table {
  /* Calls `work(data)`. Gives 0 where that was abandoned, or tried to end the process. */
  int (*run)(void (*work)(void*), void* data);

  void* (*allocate)(size_t bytes);
  void* (*allocate_zeros)(size_t count, size_t bytes);
  void* (*allocate_aligned)(size_t alignment, size_t bytes);
  void* (*reallocate)(void* memory, size_t bytes);
  void (*release)(void* memory);

  weft_shim_blas blas[4]; /* by the value types of the ABI */
} weft_shim_table;

#ifdef __cplusplus
}
#endif

#endif
