#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "backend/text.hpp"

namespace weft::detail {

/// In lower case and without surrounding white space.
std::string normalised(std::string_view word);

/// The entries of a list that is separated as PATH is. There an empty entry means the working
/// directory; here it is left out.
std::vector<std::string> split_path(const std::string& list);

/// Weft's folders for this user; empty where the user has no home.
std::filesystem::path config_folder();
std::filesystem::path cache_folder();

/// The folder that holds libweft_core.
const std::filesystem::path& library_folder();

}  // namespace weft::detail
