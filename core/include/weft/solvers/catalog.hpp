#pragma once

// The methods and the preconditioners that the options can name. New fields go at the end.

#include "weft/solvers/options.hpp"

namespace weft {

struct MethodInfo {
  std::string_view name;
  std::string_view summary;
  bool needs_hermitian = false;
  bool needs_definite = false;
  /// It factors the matrix, and takes no preconditioner.
  bool is_direct = false;
  /// Its preconditioner may vary from one application to the next.
  bool is_flexible = false;
};

struct PreconditionerInfo {
  std::string_view name;
  std::string_view summary;
  bool needs_sparse_matrix = false;

  /// It may be the `local_solver` of block_jacobi.
  bool is_local_solver = false;
  /// It is not the same linear map in each application, and so suits a flexible method.
  bool varies = false;
};

/// Neither list has "auto".
WEFT_API std::span<const MethodInfo> solver_methods();
WEFT_API std::span<const PreconditionerInfo> preconditioners();

/// Sets a number or a word of the options from text, as bindings and settings files need. The name
/// is the member's, with dots for those that nest: "rtol", "multigrid.block_size", "inner.method".
/// Throws Error(invalid_argument) for a name or a value that it does not know.
WEFT_API void set_option(SolverOptions& options, std::string_view name, std::string_view value);

/// Throws Error(invalid_argument), naming the option, where one would not do for any matrix.
WEFT_API void check_options(const SolverOptions& options);

}  // namespace weft
