#pragma once

#include "io/entry_source.hpp"

namespace weft::detail {

/// What scipy.sparse.save_npz writes, or numpy.savez of one array.
std::unique_ptr<EntrySource> npz_entries(const std::string& name, std::string archive);

}  // namespace weft::detail
