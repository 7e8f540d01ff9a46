/* The temperature along a heated rod with cold ends, from C. */

#include <math.h>
#include <stdio.h>
#include <weft/c.h>

enum { n = 99 };

int main(void) {
  int32_t offsets[n + 1] = {0};
  int32_t columns[3 * n];
  double values[3 * n];
  double heat[n];
  double temperature[n] = {0};
  int count = 0;
  for (int row = 0; row < n; offsets[++row] = count) {
    heat[row] = 2;
    for (int column = row - 1; column <= row + 1; ++column) {
      if (column < 0 || column == n) continue;
      columns[count] = column;
      values[count++] = column == row ? 2 : -1;
    }
  }

  const weft_entries entries = {.layout = WEFT_CSR,
                                .value_type = WEFT_REAL64,
                                .index_bytes = 4,
                                .index_base = 0,
                                .rows = n,
                                .cols = n,
                                .count = count,
                                .first = offsets,
                                .second = columns,
                                .values = values};
  weft_matrix* matrix = NULL;
  weft_solver* solver = NULL;
  const int failed = weft_matrix_create(&entries, NULL, &matrix) != WEFT_SUCCESS ||
                     weft_solver_create(matrix, "rtol=1e-10", &solver) != WEFT_SUCCESS ||
                     weft_solver_solve(solver, 1, heat, temperature, NULL) != WEFT_SUCCESS;
  if (failed) fprintf(stderr, "%s\n", weft_last_error());
  weft_solver_destroy(solver);
  weft_matrix_destroy(matrix);

  printf("in the middle %.6f, and in theory 2500\n", temperature[n / 2]);
  return failed || fabs(temperature[n / 2] - 2500) > 1e-5;
}
