#include "dense/instantiate.hpp"
#include "dense/shape.hpp"
#include "io/host_matrix.hpp"
#include "weft/io/matrix_file.hpp"

namespace weft {

MatrixReader::MatrixReader(const std::string& path, Wanted wanted)
    : MatrixReader(ByteSource::open(path), wanted) {}

MatrixReader::MatrixReader(std::unique_ptr<ByteSource> source, Wanted wanted) {
  if (!source) detail::refuse_call("MatrixReader", "the source is null");
  entries_ = detail::open_entries(std::move(source), wanted == Wanted::vector);
  header_ = entries_->header();
  size_line_ = entries_->location(entries_->line());
}

MatrixReader::MatrixReader(MatrixReader&&) noexcept = default;
MatrixReader& MatrixReader::operator=(MatrixReader&&) noexcept = default;
MatrixReader::~MatrixReader() = default;

std::unique_ptr<detail::EntrySource> MatrixReader::take_entries() {
  if (!entries_) {
    detail::refuse_call("MatrixReader",
                        "it has read its entries already, or was moved from (open the file again)");
  }
  return std::move(entries_);
}

template <class T, class Index>
HostCsr<T, Index> MatrixReader::read_csr(const ReadOptions& options) {
  return detail::read_host_csr<T, Index>(*take_entries(), options);
}

template <class T>
HostDense<T> MatrixReader::read_dense(const ReadOptions& options) {
  return detail::read_host_dense<T>(*take_entries(), options);
}

#define INSTANTIATE(T, Index) \
  template WEFT_API HostCsr<T, Index> MatrixReader::read_csr(const ReadOptions&);
WEFT_EACH_MATRIX(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(T) template WEFT_API HostDense<T> MatrixReader::read_dense(const ReadOptions&);
WEFT_EACH_VALUE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace weft
