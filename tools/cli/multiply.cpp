#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "command.hpp"
#include "destination.hpp"
#include "input.hpp"
#include "json.hpp"
#include "output.hpp"
#include "stopwatch.hpp"
#include "table.hpp"
#include "weft/io/matrix_market.hpp"
#include "weft/sparse/sparse_product.hpp"

namespace weft::cli {
namespace {

struct MultiplyArguments {
  std::string left;
  std::string right;
  std::string output;
  std::string device;
  bool json = false;
};

// Reading and writing text take far longer than the product, so narrower indices would gain little.
template <class T>
using Factor = HostCsr<T, std::int64_t>;

// A system that overcommits would grant the memory, and end the process later. A row of the product
// is no shorter than any row of B that it takes in.
template <class T>
void require_room_for_product(const Factor<T>& a, const Factor<T>& b, const Device& where) {
  double entries = 0;
  for (std::int64_t row = 0; row < a.rows; ++row) {
    std::int64_t longest = 0;
    for (auto k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k) {
      longest = std::max(longest, b.row_offsets[a.columns[k] + 1] - b.row_offsets[a.columns[k]]);
    }
    entries += static_cast<double>(longest);
  }
  const double needed = entries * (sizeof(std::int64_t) + sizeof(T));
  const auto present = static_cast<double>(where.memory_bytes());
  if (present == 0 || needed <= present) return;
  throw Error(ErrorCode::overflow,
              fmt::format("the {} product has at least {:.0f} entries, whose {:.1f} GiB would "
                          "overflow {}, which has {:.1f} GiB",
                          shape_text(a.rows, b.cols), entries, needed / (1 << 30), where.id(),
                          present / (1 << 30)));
}

template <class T>
std::string present_product(const Csr<T, std::int64_t>& product, double seconds,
                            const MultiplyArguments& arguments) {
  const char* field = std::is_floating_point_v<T> ? "real" : "complex";
  const Device where = product.device();
  if (arguments.json) {
    return Json::object({{"rows", product.rows()},
                         {"cols", product.cols()},
                         {"entries", product.nnz()},
                         {"field", field},
                         {"device", where.id()},
                         {"multiply_seconds", seconds}})
        .text();
  }
  return render({{"Product", arguments.output},
                 {"Size", shape_text(product.rows(), product.cols())},
                 {"Entries", std::to_string(product.nnz())},
                 {"Field", field},
                 {"Device", where.id() + ", " + where.name()},
                 {"Time", fmt::format("{:.3f} s", seconds)}});
}

template <class T>
void multiply_inputs(MatrixInput& left, MatrixInput& right, const Device& where,
                     const MultiplyArguments& arguments) {
  Csr<T, std::int64_t> product;
  double seconds = 0;
  {
    Factor<T> host_a = left.load<T, std::int64_t>();
    Factor<T> host_b = &right == &left ? host_a : right.load<T, std::int64_t>();
    require_room_for_product(host_a, host_b, where);
    const auto a = to_device(where, std::move(host_a));
    const auto b = to_device(where, std::move(host_b));
    Stopwatch watch;
    product = multiply(a, b);
    synchronize(where);
    seconds = watch.lap();
  }
  write_files([&] { write_matrix(arguments.output, product); });
  print(present_product(product, seconds, arguments));
}

Exit run_multiply(const MultiplyArguments& arguments) {
  require_destinations({arguments.output});
  MatrixInput left(arguments.left);
  std::optional<MatrixInput> other;  // One name is read once, as a pipe must be.
  MatrixInput& right = arguments.right == arguments.left ? left : other.emplace(arguments.right);
  if (left.cols() != right.rows()) {
    throw Error(
        ErrorCode::bad_input,
        fmt::format(
            "{} is {} and {} is {}: the first's columns must be as many as the second's rows",
            arguments.left, shape_text(left.rows(), left.cols()), arguments.right,
            shape_text(right.rows(), right.cols())));
  }
  const Device where = chosen_device(arguments.device);
  if (left.is_complex() || right.is_complex()) {
    multiply_inputs<std::complex<double>>(left, right, where, arguments);
  } else {
    multiply_inputs<double>(left, right, where, arguments);
  }
  return Exit::done;
}

}  // namespace

Command multiply_command() {
  const auto arguments = std::make_shared<MultiplyArguments>();
  return {.name = "multiply",
          .summary = "Write the product A B of two sparse matrices",
          .options = {matrix_option(arguments->left, "A"),
                      matrix_option(arguments->right, "B"),
                      {"-o,--output", "FILE", "Write the product there", &arguments->output, true},
                      device_option(arguments->device),
                      json_option(arguments->json)},
          .examples =
              "  weft multiply A.mtx B.mtx -o C.mtx\n"
              "  weft multiply poisson2d:100 poisson2d:100 -o square.mtx.gz --device opencl",
          .run = [arguments] { return run_multiply(*arguments); }};
}

}  // namespace weft::cli
