#pragma once

// `weft solve --least-squares`.

#include "command.hpp"
#include "weft/solvers/least_squares.hpp"

namespace weft::cli {

struct FitArguments {
  std::string matrix;
  std::string rhs;
  std::string output;
  LeastSquaresOptions options;
  bool json;
};

/// On the default device.
Exit run_fit(const FitArguments& arguments);

}  // namespace weft::cli
