#pragma once

#include <string>

#include "support/support.hpp"
#include "weft/io/matrix_market.hpp"

namespace weft::test {

template <class T = double, class Index = std::int32_t>
HostCsr<T, Index> read_on_host(const std::string& path, const ReadOptions& options = {}) {
  return MatrixReader(path).read_csr<T, Index>(options);
}

/// Reads the text as the file a.mtx.
template <class T = double, class Index = std::int32_t>
HostCsr<T, Index> read_text(const std::string& text, const ReadOptions& options = {}) {
  const ScratchFolder folder;
  return read_on_host<T, Index>(folder.write("a.mtx", text), options);
}

inline std::string banner(const std::string& words = "coordinate real general") {
  return "%%MatrixMarket matrix " + words + '\n';
}

}  // namespace weft::test
