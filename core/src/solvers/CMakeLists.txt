target_sources(weft_core PRIVATE
  column_solve.cpp endings.cpp equations.cpp fixed_rows.cpp matrix_traits.cpp newton.cpp
  null_space.cpp option_names.cpp options.cpp
  rehearsals.cpp row_balance.cpp row_sums.cpp solve_run.cpp solver.cpp
  solver_state.cpp strategy.cpp tables.cpp vector_steps.cpp
  auto/choice.cpp auto/cost_model.cpp auto/outline.cpp auto/roads.cpp
  eigen/basis.cpp eigen/eigenpairs.cpp eigen/lanczos.cpp eigen/lobpcg.cpp eigen/pencil.cpp
  eigen/transforms.cpp
  least_squares/least_squares.cpp least_squares/lsmr.cpp
  methods/bicgstab.cpp methods/conjugate_gradient.cpp methods/cycle.cpp methods/direct.cpp
  methods/gmres.cpp methods/method.cpp methods/minres.cpp
  multigrid/aggregates.cpp multigrid/block_size.cpp multigrid/galerkin.cpp
  multigrid/hierarchy.cpp multigrid/multigrid.cpp
  multigrid/prolongator.cpp multigrid/rigid_body_modes.cpp multigrid/roots.cpp
  multigrid/smoothing.cpp multigrid/strength.cpp multigrid/tentative.cpp
  operators/linear_operator.cpp operators/lower_precision.cpp operators/matrix_operator.cpp
  preconditioners/band_substitution.cpp
  preconditioners/block_jacobi.cpp preconditioners/chebyshev.cpp preconditioners/exact_inverse.cpp
  preconditioners/identity.cpp preconditioners/incomplete_factors.cpp
  preconditioners/inverse_diagonal.cpp preconditioners/jacobi.cpp
  preconditioners/largest_eigenvalue.cpp preconditioners/nested_solver.cpp
  preconditioners/preconditioner.cpp preconditioners/row_schedule.cpp
  preconditioners/saddle_blocks.cpp preconditioners/schur.cpp)
add_subdirectory(direct)
