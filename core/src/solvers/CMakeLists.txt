target_sources(weft_core PRIVATE
  choice.cpp equations.cpp linear_operator.cpp newton.cpp null_space.cpp options.cpp row_sums.cpp
  solve_run.cpp solver.cpp strategy.cpp vector_steps.cpp
  methods/bicgstab.cpp methods/conjugate_gradient.cpp methods/direct.cpp methods/gmres.cpp
  methods/minres.cpp
  multigrid/aggregates.cpp multigrid/galerkin.cpp multigrid/multigrid.cpp
  multigrid/prolongator.cpp multigrid/rigid_body_modes.cpp multigrid/strength.cpp
  multigrid/tentative.cpp
  preconditioners/block_jacobi.cpp preconditioners/chebyshev.cpp
  preconditioners/incomplete_factors.cpp preconditioners/inverse_diagonal.cpp
  preconditioners/jacobi.cpp
  preconditioners/preconditioner.cpp preconditioners/row_schedule.cpp)
add_subdirectory(direct)
