#pragma once

// Real numbers as plain text, with a line for each row, as numpy.savetxt and `save -ascii` write.

#include <string_view>

#include "io/entry_source.hpp"

namespace weft::detail {

/// Whether the file starts with a number or a comment, and nothing speaks of Matrix Market.
bool is_text_columns(const std::string& name, std::string_view start);

std::unique_ptr<EntrySource> text_entries(std::unique_ptr<ByteSource> source);

}  // namespace weft::detail
