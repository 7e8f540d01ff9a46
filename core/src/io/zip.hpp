#pragma once

// Zip archives in memory. Without minizip, both throw Error(unsupported).

#include <map>
#include <string>

namespace weft::detail {

using ZipMembers = std::map<std::string, std::string>;

/// `name` is for errors.
ZipMembers unzip(const std::string& name, std::string archive);
std::string zip(const std::string& name, const ZipMembers& members);

}  // namespace weft::detail
