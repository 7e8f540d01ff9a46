#pragma once

// PETSc's binary files, as MatView and VecView write them. All numbers are big-endian.

#include <string_view>

#include "io/entry_source.hpp"

namespace weft::detail {

inline constexpr std::int32_t petsc_matrix_class = 1211216;
inline constexpr std::int32_t petsc_vector_class = 1211214;
/// In place of the count of entries.
inline constexpr std::int32_t petsc_dense = -1;

bool is_petsc(std::string_view start);

/// The first object, or with `wants_vector` the first vector if there is one.
std::unique_ptr<EntrySource> petsc_entries(const std::string& name, std::string file,
                                           bool wants_vector);

}  // namespace weft::detail
