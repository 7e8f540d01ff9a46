#pragma once

// Zip archives in memory. Without minizip, both throw Error(unsupported).

#include <map>
#include <string>
#include <vector>

#include "io/shared_bytes.hpp"

namespace weft::detail {

using ZipMembers = std::map<std::string, SharedBytes>;
/// The bytes of each member, in pieces.
using ZipPieces = std::map<std::string, std::vector<std::string_view>>;

/// `name` is for errors.
ZipMembers unzip(const std::string& name, const SharedBytes& archive);
std::string zip(const std::string& name, const ZipPieces& members);

}  // namespace weft::detail
