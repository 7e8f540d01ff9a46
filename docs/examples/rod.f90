! The temperature along a heated rod with cold ends, from Fortran.
program rod
  use weft
  implicit none
  integer, parameter :: n = 99
  integer :: i
  double precision :: heat(n), temperature(n)
  type(weft_matrix) :: matrix
  type(weft_solver) :: solver
  type(weft_result) :: result

  ! The diagonal, and then the entries above it and below it.
  call matrix%create(weft_triplets, n, n, [(i, i=1, n), (i, i=1, n - 1), (i, i=2, n)], &
                     [(i, i=1, n), (i, i=2, n), (i, i=1, n - 1)], [(2d0, i=1, n), (-1d0, i=1, 2*n - 2)])
  heat = 2
  temperature = 0
  call solver%create(matrix, 'rtol=1e-10')
  call solver%solve(heat, temperature, result)
  call solver%destroy()
  call matrix%destroy()

  print '(a, f12.6, a, es8.1)', 'in the middle', temperature(50), ', and in theory 2500; residual', result%residual
  if (abs(temperature(50) - 2500) > 1d-5) error stop
end program
