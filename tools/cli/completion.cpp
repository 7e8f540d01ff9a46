#include "completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weft::cli {
namespace {

constexpr const char* completion_of_command = R"(    {name})
      flags='{flags}'
      case $3 in
{values}      esac ;;
)";

constexpr const char* completion_of_all = R"(_weft() {{
  local words='' flags='--help --version --completion'
  if ((COMP_CWORD == 1)); then words='{names}'; else
    case ${{COMP_WORDS[1]}} in
{cases}    esac
  fi
  if [[ $2 == -* ]]; then words=$flags; fi
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _weft weft
)";

std::string with_commas_as(std::string names, char joint) {
  std::ranges::replace(names, ',', joint);
  return names;
}

std::string completion_case(const Command& command) {
  std::string flags = "--help";
  std::string values;
  for (const Option& option : command.options) {
    if (!option.names.starts_with('-')) continue;
    flags += ' ' + with_commas_as(option.names, ' ');
    if (option.choices.empty()) continue;
    values += fmt::format("      {}) words='{}' ;;\n", with_commas_as(option.names, '|'),
                          fmt::join(option.choices, " "));
  }
  return fmt::format(completion_of_command, fmt::arg("name", command.name),
                     fmt::arg("flags", flags), fmt::arg("values", values));
}

}  // namespace

std::string completion_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    cases += completion_case(command);
  }
  return fmt::format(completion_of_all, fmt::arg("names", names), fmt::arg("cases", cases));
}

}  // namespace weft::cli
