/* PETSc's side of the solves, under its own MPI. It prints its figures as measure_solves does.
 * With -matrix FILE it factors that matrix by MUMPS instead, with -symmetric or -definite where it
 * is. */

#include <petscksp.h>

enum { side = 100, unknowns = side * side * side };

static PetscErrorCode make_poisson(Mat* matrix) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, unknowns, unknowns, 7, NULL,
                         3, NULL, matrix));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    PetscInt columns[7] = {row};
    const PetscScalar values[7] = {6, -1, -1, -1, -1, -1, -1};
    PetscInt count = 1;
    for (PetscInt stride = 1; stride < unknowns; stride *= side) {
      if (row / stride % side > 0) columns[count++] = row - stride;
      if (row / stride % side < side - 1) columns[count++] = row + stride;
    }
    PetscCall(MatSetValues(*matrix, 1, &row, count, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatSetOption(*matrix, MAT_SPD, PETSC_TRUE));
  PetscFunctionReturn(0);
}

static double now_on_all_ranks(void) {
  MPI_Barrier(PETSC_COMM_WORLD);
  return MPI_Wtime();
}

static PetscErrorCode measure(Mat matrix, const char* name, const char* options) {
  Vec x = NULL;
  Vec b = NULL;
  KSP solver = NULL;
  PetscInt iterations = 0;
  PetscScalar sum = 0;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(matrix, &x, &b));
  PetscCall(VecSet(x, 0));
  PetscCall(VecSet(b, 1));
  PetscCall(PetscOptionsInsertString(NULL, options));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, matrix, matrix));
  PetscCall(KSPSetFromOptions(solver));

  const double start = now_on_all_ranks();
  PetscCall(KSPSetUp(solver));
  const double ready = now_on_all_ranks();
  PetscCall(KSPSolve(solver, b, x));
  const double done = now_on_all_ranks();

  PetscCall(KSPGetIterationNumber(solver, &iterations));
  PetscCall(VecSum(x, &sum));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "%s_solve %.9g\n%s_total %.9g\n%s_iterations %d\n%s_sum %.12g\n", name,
                        done - ready, name, done - start, name, (int)iterations, name, sum));
  PetscCall(KSPDestroy(&solver));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscFunctionReturn(0);
}

/* The file has the rows, the row offsets, the columns and the values, as they lie in memory. */
static PetscErrorCode read_matrix(const char* name, Mat* matrix) {
  PetscInt rows = 0;
  PetscInt* offsets = NULL;
  PetscInt* columns = NULL;
  PetscScalar* values = NULL;
  FILE* file = fopen(name, "rb");
  PetscFunctionBeginUser;
  PetscCheck(file && fread(&rows, sizeof rows, 1, file) == 1, PETSC_COMM_SELF, PETSC_ERR_FILE_READ,
             "cannot read %s", name);
  PetscCall(PetscMalloc1(rows + 1, &offsets));
  const size_t entries =
      fread(offsets, sizeof rows, (size_t)rows + 1, file) > 0 ? (size_t)offsets[rows] : 0;
  PetscCall(PetscMalloc2(entries, &columns, entries, &values));
  PetscCheck(fread(columns, sizeof rows, entries, file) == entries &&
                 fread(values, sizeof *values, entries, file) == entries,
             PETSC_COMM_SELF, PETSC_ERR_FILE_READ, "%s is too short", name);
  fclose(file);
  PetscCall(
      MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, rows, rows, offsets, columns, values, matrix));
  PetscFunctionReturn(0);
}

static PetscErrorCode measure_mumps(const char* name) {
  Mat matrix = NULL;
  PetscBool is_symmetric = PETSC_FALSE;
  PetscBool is_definite = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(read_matrix(name, &matrix));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-symmetric", &is_symmetric));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-definite", &is_definite));
  PetscCall(MatSetOption(matrix, MAT_SYMMETRIC, is_symmetric || is_definite));
  PetscCall(MatSetOption(matrix, MAT_SPD, is_definite));
  PetscCall(PetscOptionsInsertString(
      NULL, "-ksp_type preonly -pc_factor_mat_solver_type mumps -mat_mumps_icntl_14 100"));
  const char* const factors = is_symmetric || is_definite ? "-pc_type cholesky" : "-pc_type lu";
  PetscCall(measure(matrix, "warm_up", factors));
  PetscCall(measure(matrix, "mumps", factors));
  PetscCall(MatDestroy(&matrix));
  PetscFunctionReturn(0);
}

int main(int argc, char** argv) {
  Mat matrix = NULL;
  char file[PETSC_MAX_PATH_LEN];
  PetscBool has_file = PETSC_FALSE;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-matrix", file, sizeof file, &has_file));
  if (has_file) {
    PetscCall(measure_mumps(file));
    return PetscFinalize();
  }
  PetscCall(PetscOptionsInsertString(NULL,
                                     "-ksp_type cg -ksp_rtol 1e-8 -ksp_norm_type unpreconditioned "
                                     "-ksp_error_if_not_converged"));
  PetscCall(make_poisson(&matrix));
  PetscCall(measure(matrix, "jacobi", "-pc_type jacobi"));
  PetscCall(measure(matrix, "amg", "-pc_type gamg"));
  /* hypre's own defaults. PETSc's are those for two dimensions, and far slower here. */
  PetscCall(measure(matrix, "hypre",
                    "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS "
                    "-pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_P_max 4"));
  PetscCall(MatDestroy(&matrix));
  PetscCall(PetscFinalize());
  return 0;
}
