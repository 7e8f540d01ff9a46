#include "shim.h"

#include <errno.h>
#include <locale.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
 */

static _Thread_local jmp_buf* way_out;

static int run(void (*work)(void*), void* data) {
  /* This copy of the C library has not seen the thread start, and sets up its tables here. */
  uselocale(LC_GLOBAL_LOCALE);
  jmp_buf* const outer = way_out;
  jmp_buf here;
  way_out = &here;
  if (setjmp(here) != 0) {
    way_out = outer;
    return 0;
  }
  work(data);
  way_out = outer;
  return 1;
}

weft_shim_table weft_shim = {.run = run};

/* MUMPS stops the program at an internal error, and METIS raises a signal where memory runs out. */

static void abandon(void) {
  if (way_out != NULL) longjmp(*way_out, 1);
}

void exit(int status) {
  abandon();
  _exit(status);
}

int raise(int number) {
  abandon();
  return kill(getpid(), number);
}

/* Only the process's own heap hears of a fork, and of a thread that ends. */

void* malloc(size_t bytes) { return weft_shim.allocate(bytes); }
void* calloc(size_t count, size_t bytes) { return weft_shim.allocate_zeros(count, bytes); }
void* realloc(void* memory, size_t bytes) { return weft_shim.reallocate(memory, bytes); }
void free(void* memory) { weft_shim.release(memory); }

void* aligned_alloc(size_t alignment, size_t bytes) {
  return weft_shim.allocate_aligned(alignment, bytes);
}

void* memalign(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }

int posix_memalign(void** memory, size_t alignment, size_t bytes) {
  *memory = aligned_alloc(alignment, bytes);
  return *memory != NULL ? 0 : ENOMEM;
}

/* METIS seeds these at each call. With a state for each thread, calls at once repeat too. */

static _Thread_local unsigned random_state;

void srand(unsigned seed) { random_state = seed; }
int rand(void) { return rand_r(&random_state); }

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The system's libblas.so.3 may be the slow reference one, and would not use Weft's threads. */

#define DEFINE_BLAS(letter, type)                                                              \
  void letter##gemm_(WEFT_GEMM_PARAMETERS) {                                                   \
    if (!weft_shim.blas[type].gemm(op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))  \
      abandon();                                                                               \
  }                                                                                            \
  void letter##trsm_(WEFT_TRSM_PARAMETERS) {                                                   \
    if (!weft_shim.blas[type].trsm(side, triangle, op, diagonal, m, n, alpha, a, lda, b, ldb)) \
      abandon();                                                                               \
  }                                                                                            \
  void letter##gemv_(WEFT_GEMV_PARAMETERS) {                                                   \
    if (!weft_shim.blas[type].gemv(op, m, n, alpha, a, lda, x, x_step, beta, y, y_step))       \
      abandon();                                                                               \
  }

DEFINE_BLAS(s, 0)
DEFINE_BLAS(d, 1)
DEFINE_BLAS(c, 2)
DEFINE_BLAS(z, 3)
