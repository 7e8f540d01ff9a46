#pragma once

// A command describes itself here, so that main.cpp alone compiles the option parser.
// To add one: write its file, declare it below, and list it in main.cpp and CMakeLists.txt.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "weft/error.hpp"
#include "weft/runtime/device.hpp"

namespace weft::cli {

enum class Exit { done = 0, not_met = 1, bad_input = 2, failed = 3 };

inline Exit status_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::bad_input:
    case ErrorCode::unavailable:
    case ErrorCode::unsupported:
    case ErrorCode::overflow: return Exit::bad_input;
    default: return Exit::failed;
  }
}

struct Option {
  std::string names;  ///< "-o,--output", or a word without dashes for a positional argument.
  std::string value_name;
  std::string help;
  /// Where the value goes; a bool is a flag. What it holds beforehand is the default.
  std::variant<bool*, std::string*, double*, int*, std::int64_t*, std::optional<double>*> target;
  bool required = false;
  std::vector<std::string> choices{};  ///< The values that a shell completes.
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string notes{};  ///< Whole lines for the help, between the options and the examples.
  std::string examples;
  /// Owns what the options point to. An Error that it throws sets the exit status by its code.
  std::function<Exit()> run;
};

inline Option json_option(bool& json) { return {"--json", "", "Print the result as JSON", &json}; }

inline Option device_option(std::string& id) {
  return {"--device", "ID", "A device such as cpu or opencl:0 (see 'weft backends')", &id};
}

inline Device chosen_device(const std::string& id) {
  return id.empty() ? default_device() : device(id);
}

inline Option matrix_option(std::string& matrix, const char* name = "MATRIX") {
  return {name, "", "A file (.mtx, .npz, .npy, .petsc, .txt, .tar.gz), poisson2d:N or poisson3d:N",
          &matrix, true};
}

Command backends_command();
Command use_command();
Command inspect_command();
Command solve_command();
Command eigen_command();
Command multiply_command();
Command convert_command();
Command conformance_command();
Command bench_command();

}  // namespace weft::cli
