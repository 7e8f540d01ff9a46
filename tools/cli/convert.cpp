#include <memory>

#include "command.hpp"
#include "destination.hpp"
#include "input.hpp"

namespace weft::cli {
namespace {

template <class T>
void convert_as(MatrixInput& input, const std::string& to) {
  const auto write = [&](const auto& matrix) { write_files([&] { write_matrix(to, matrix); }); };
  if (input.is_dense()) return write(input.load_dense<T>());
  // SciPy keeps the indices that it is given, and many of its routines take only narrow ones.
  input.fits_narrow_indices() ? write(input.load<T, std::int32_t>())
                              : write(input.load<T, std::int64_t>());
}

Exit run_convert(const std::string& from, const std::string& to) {
  require_destinations({to}, {from});
  MatrixInput input(from);
  input.is_complex() ? convert_as<std::complex<double>>(input, to) : convert_as<double>(input, to);
  return Exit::done;
}

}  // namespace

Command convert_command() {
  const auto names = std::make_shared<std::pair<std::string, std::string>>();
  return {.name = "convert",
          .summary = "Write a matrix or a vector in another format",
          .options = {matrix_option(names->first, "FROM"),
                      {"TO", "",
                       "A name that ends in .mtx, .npz, .npy, .petsc or .txt, and perhaps .gz",
                       &names->second, true}},
          .examples =
              "  weft convert A.mtx.gz A.npz\n"
              "  weft convert poisson3d:100 A.petsc",
          .run = [names] { return run_convert(names->first, names->second); }};
}

}  // namespace weft::cli
