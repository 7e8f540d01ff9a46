! Weft's matrices and solvers for Fortran 2018. A compiled module suits only one compiler, so compile
! this file with your program, and link libweft_c.
!
! Indices count from 1. Each subroutine takes an optional status. Without it, a failure stops the
! program with its message.
module weft
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: weft_matrix, weft_solver, weft_result, weft_last_error

  integer, parameter, public :: weft_success = 0, weft_not_converged = 100
  integer(c_int32_t), parameter, public :: weft_csr = 0, weft_csc = 1, weft_triplets = 2
  integer(c_int32_t), parameter :: real64 = 1, complex128 = 3

  type, bind(c) :: weft_result
    integer(c_int64_t) :: iterations
    real(c_double) :: residual, scaled_residual
  end type

  type, bind(c) :: c_entries
    integer(c_int32_t) :: layout, value_type, index_bytes, index_base
    integer(c_int64_t) :: rows, cols, count
    type(c_ptr) :: first, second, values
  end type

  type :: weft_matrix
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int32_t) :: value_type = real64
    integer :: rows = 0, cols = 0
  contains
    procedure, private :: create_real, create_complex, multiply_real, multiply_complex
    generic :: create => create_real, create_complex
    generic :: multiply => multiply_real, multiply_complex
    procedure :: destroy => destroy_matrix
  end type

  type :: weft_solver
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int32_t) :: value_type = real64
    integer :: rows = 0
  contains
    procedure :: create => create_solver
    procedure :: update => update_solver
    procedure, private :: solve_real, solve_complex
    generic :: solve => solve_real, solve_complex
    procedure :: destroy => destroy_solver
  end type

  interface
    type(c_ptr) function c_last_error() bind(c, name='weft_last_error')
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_matrix_create(entries, device, matrix) bind(c, name='weft_matrix_create')
      import
      type(c_entries), intent(in) :: entries
      character(kind=c_char), intent(in) :: device(*)
      type(c_ptr), intent(out) :: matrix
    end function
    integer(c_int) function c_multiply(matrix, x, y) bind(c, name='weft_matrix_multiply')
      import
      type(c_ptr), value :: matrix, x, y
    end function
    subroutine c_matrix_destroy(matrix) bind(c, name='weft_matrix_destroy')
      import
      type(c_ptr), value :: matrix
    end subroutine
    integer(c_int) function c_solver_create(matrix, options, solver) bind(c, name='weft_solver_create')
      import
      type(c_ptr), value :: matrix
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(out) :: solver
    end function
    integer(c_int) function c_update(solver, matrix) bind(c, name='weft_solver_update')
      import
      type(c_ptr), value :: solver, matrix
    end function
    integer(c_int) function c_solve(solver, columns, b, x, result) bind(c, name='weft_solver_solve')
      import
      type(c_ptr), value :: solver, b, x
      integer(c_int64_t), value :: columns
      type(weft_result), intent(out), optional :: result
    end function
    subroutine c_solver_destroy(solver) bind(c, name='weft_solver_destroy')
      import
      type(c_ptr), value :: solver
    end subroutine
  end interface

  ! A failure that this module found itself.
  character(:), allocatable :: own_error

contains

  function weft_last_error() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    if (allocated(own_error)) then
      text = own_error
    else
      call c_f_pointer(c_last_error(), letters, [c_strlen(c_last_error())])
      text = transfer(letters, repeat(' ', size(letters)))
    end if
  end function

  subroutine report(code, status, cause)
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: status
    character(*), intent(in), optional :: cause
    if (code /= weft_success .and. allocated(own_error)) deallocate (own_error)
    if (present(cause)) own_error = cause
    if (present(status)) then
      status = code
    else if (code /= weft_success) then
      error stop 'weft: '//weft_last_error()
    end if
  end subroutine

  function c_text(text)
    character(*), intent(in), optional :: text
    character(:, kind=c_char), allocatable :: c_text
    c_text = c_null_char
    if (present(text)) c_text = trim(text)//c_null_char
  end function

  subroutine create_matrix(self, layout, rows, cols, first, second, value_type, count, values, device, status)
    class(weft_matrix), intent(inout) :: self
    integer(c_int32_t), intent(in) :: layout, value_type
    integer, intent(in) :: rows, cols, count
    integer, intent(in), target, contiguous :: first(:), second(:)
    type(c_ptr), intent(in) :: values
    character(*), intent(in), optional :: device
    integer, intent(out), optional :: status
    type(c_entries) :: entries
    call self%destroy()
    if (size(first) /= merge(count, merge(rows, cols, layout == weft_csr) + 1, layout == weft_triplets) &
        .or. size(second) /= count) then
      call report(1_c_int, status, 'the sizes of the index arrays do not fit the matrix and its values')
      return
    end if
    self%value_type = value_type
    self%rows = rows
    self%cols = cols
    entries = c_entries(layout, value_type, storage_size(first)/8, 1, rows, cols, count, c_loc(first), &
                        c_loc(second), values)
    call report(c_matrix_create(entries, c_text(device), self%handle), status)
  end subroutine

  subroutine create_real(self, layout, rows, cols, first, second, values, device, status)
    class(weft_matrix), intent(inout) :: self
    integer(c_int32_t), intent(in) :: layout
    integer, intent(in) :: rows, cols, first(:), second(:)
    real(c_double), intent(in), target, contiguous :: values(:)
    character(*), intent(in), optional :: device
    integer, intent(out), optional :: status
    call create_matrix(self, layout, rows, cols, first, second, real64, size(values), c_loc(values), device, status)
  end subroutine

  subroutine create_complex(self, layout, rows, cols, first, second, values, device, status)
    class(weft_matrix), intent(inout) :: self
    integer(c_int32_t), intent(in) :: layout
    integer, intent(in) :: rows, cols, first(:), second(:)
    complex(c_double_complex), intent(in), target, contiguous :: values(:)
    character(*), intent(in), optional :: device
    integer, intent(out), optional :: status
    call create_matrix(self, layout, rows, cols, first, second, complex128, size(values), c_loc(values), device, status)
  end subroutine

  ! C cannot see the types and sizes of the arrays that it is given.
  logical function fits(holds, status)
    logical, intent(in) :: holds
    integer, intent(out), optional :: status
    fits = holds
    if (.not. holds) call report(1_c_int, status, 'the vectors do not have the size and the type of the matrix')
  end function

  subroutine multiply_real(self, x, y, status)
    class(weft_matrix), intent(in) :: self
    real(c_double), intent(in), target, contiguous :: x(:)
    real(c_double), intent(out), target, contiguous :: y(:)
    integer, intent(out), optional :: status
    if (.not. fits(self%value_type == real64 .and. size(x) == self%cols .and. size(y) == self%rows, status)) return
    call report(c_multiply(self%handle, c_loc(x), c_loc(y)), status)
  end subroutine

  subroutine multiply_complex(self, x, y, status)
    class(weft_matrix), intent(in) :: self
    complex(c_double_complex), intent(in), target, contiguous :: x(:)
    complex(c_double_complex), intent(out), target, contiguous :: y(:)
    integer, intent(out), optional :: status
    if (.not. fits(self%value_type == complex128 .and. size(x) == self%cols .and. size(y) == self%rows, status)) return
    call report(c_multiply(self%handle, c_loc(x), c_loc(y)), status)
  end subroutine

  subroutine destroy_matrix(self)
    class(weft_matrix), intent(inout) :: self
    call c_matrix_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  subroutine create_solver(self, matrix, options, status)
    class(weft_solver), intent(inout) :: self
    type(weft_matrix), intent(in) :: matrix
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: status
    call self%destroy()
    self%value_type = matrix%value_type
    self%rows = matrix%rows
    call report(c_solver_create(matrix%handle, c_text(options), self%handle), status)
  end subroutine

  subroutine update_solver(self, matrix, status)
    class(weft_solver), intent(inout) :: self
    type(weft_matrix), intent(in) :: matrix
    integer, intent(out), optional :: status
    call report(c_update(self%handle, matrix%handle), status)
  end subroutine

  ! x holds the initial guess.
  subroutine solve_real(self, b, x, result, status)
    class(weft_solver), intent(inout) :: self
    real(c_double), intent(in), target, contiguous :: b(:)
    real(c_double), intent(inout), target, contiguous :: x(:)
    type(weft_result), intent(out), optional :: result
    integer, intent(out), optional :: status
    if (.not. fits(self%value_type == real64 .and. size(b) == self%rows .and. size(x) == self%rows, status)) return
    call report(c_solve(self%handle, 1_c_int64_t, c_loc(b), c_loc(x), result), status)
  end subroutine

  subroutine solve_complex(self, b, x, result, status)
    class(weft_solver), intent(inout) :: self
    complex(c_double_complex), intent(in), target, contiguous :: b(:)
    complex(c_double_complex), intent(inout), target, contiguous :: x(:)
    type(weft_result), intent(out), optional :: result
    integer, intent(out), optional :: status
    if (.not. fits(self%value_type == complex128 .and. size(b) == self%rows .and. size(x) == self%rows, status)) return
    call report(c_solve(self%handle, 1_c_int64_t, c_loc(b), c_loc(x), result), status)
  end subroutine

  subroutine destroy_solver(self)
    class(weft_solver), intent(inout) :: self
    call c_solver_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

end module
