#include <fmt/format.h>

#include <complex>
#include <memory>

#include "command.hpp"
#include "destination.hpp"
#include "input.hpp"
#include "json.hpp"
#include "matrix_summary.hpp"
#include "output.hpp"
#include "pattern_picture.hpp"
#include "table.hpp"

namespace weft::cli {
namespace {

struct InspectArguments {
  std::string matrix;
  std::string image;
  bool json = false;
};

template <class T>
PatternView pattern_of(const HostCsr<T, std::int64_t>& matrix) {
  return {matrix.rows, matrix.cols, matrix.row_offsets, matrix.columns};
}

template <class T>
std::string describe(const HostCsr<T, std::int64_t>& matrix, const InspectArguments& arguments) {
  const std::int64_t entries = std::ssize(matrix.values);
  const char* field = std::is_floating_point_v<T> ? "real" : "complex";
  const char* symmetry = symmetry_of(matrix);
  const Norms norms = norms_of(matrix);
  const RowLengths lengths = row_lengths_of(matrix.row_offsets);
  const std::int64_t zero_diagonals = zero_diagonals_of(matrix);
  if (arguments.json) {
    return Json::object(
               {{"rows", matrix.rows},
                {"cols", matrix.cols},
                {"entries", entries},
                {"field", field},
                {"symmetry", symmetry},
                {"frobenius_norm", norms.frobenius},
                {"one_norm", norms.one},
                {"infinity_norm", norms.infinity},
                {"row_lengths", Json::object({{"min", lengths.least},
                                              {"median", lengths.median},
                                              {"max", lengths.most},
                                              {"mean", lengths.mean},
                                              {"standard_deviation", lengths.standard_deviation}})},
                {"empty_rows", lengths.empty},
                {"zero_diagonals", zero_diagonals}})
        .text();
  }
  return render({{"Matrix", arguments.matrix},
                 {"Size", shape_text(matrix.rows, matrix.cols)},
                 {"Entries", std::to_string(entries)},
                 {"Field", field},
                 {"Symmetry", symmetry},
                 {"Row lengths",
                  fmt::format("{} to {}, median {}, mean {:.1f}, standard deviation {:.1f}",
                              lengths.least, lengths.most, lengths.median, lengths.mean,
                              lengths.standard_deviation)},
                 {"Empty rows", std::to_string(lengths.empty)},
                 {"Zero diagonals", std::to_string(zero_diagonals)},
                 {"Frobenius norm", fmt::format("{:.10g}", norms.frobenius)},
                 {"1-norm", fmt::format("{:.10g}", norms.one)},
                 {"Infinity norm", fmt::format("{:.10g}", norms.infinity)}}) +
         text_picture(pattern_of(matrix));
}

// All on the host, so that a file can be checked where no device works.
Exit run_inspect(const InspectArguments& arguments) {
  const ImageFormat draw = arguments.image.empty() ? nullptr : image_format_of(arguments.image);
  require_destinations({arguments.image}, {arguments.matrix});
  const auto inspect = [&](const auto& matrix) {
    if (draw != nullptr) save(arguments.image, draw(pattern_of(matrix)));
    print(describe(matrix, arguments));
  };
  MatrixInput input(arguments.matrix);
  if (input.is_complex()) {
    inspect(input.load<std::complex<double>, std::int64_t>());
  } else {
    inspect(input.load<double, std::int64_t>());
  }
  return Exit::done;
}

}  // namespace

Command inspect_command() {
  const auto arguments = std::make_shared<InspectArguments>();
  return {
      .name = "inspect",
      .summary = "Show a matrix's size, symmetry, row lengths, norms and pattern",
      .options = {matrix_option(arguments->matrix),
                  {"--image", "FILE", "Draw the pattern in a .png or .svg file", &arguments->image},
                  json_option(arguments->json)},
      .examples =
          "  weft inspect system.mtx\n"
          "  weft inspect 1138_bus.tar.gz --json\n"
          "  weft inspect poisson2d:10 --image pattern.png",
      .run = [arguments] { return run_inspect(*arguments); }};
}

}  // namespace weft::cli
