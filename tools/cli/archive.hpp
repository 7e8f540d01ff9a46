#pragma once

#include <memory>
#include <string>

#include "weft/io/byte_source.hpp"

namespace weft::cli {

/// Opens a file. From a tar archive, plain or gzipped and whatever its own name, it opens the
/// member NAME/NAME`ending`, as SuiteSparse lays them out.
std::unique_ptr<ByteSource> open_file_or_member(const std::string& path, const std::string& ending);

}  // namespace weft::cli
