#pragma once

// Real numbers as plain text, with a line for each row, as numpy.savetxt and `save -ascii` write.

#include <string_view>

#include "io/entry_source.hpp"

namespace weft::detail {

/// Whether the first line after any comments starts with a number, and nothing speaks of Matrix
/// Market.
bool is_text_columns(const std::string& name, std::string_view start);

std::unique_ptr<EntrySource> text_entries(std::unique_ptr<ByteSource> source);

}  // namespace weft::detail
