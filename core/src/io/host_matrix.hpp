#pragma once

// From the entries of a file to a matrix on the host.

#include "io/entry_source.hpp"
#include "weft/dense/host_dense.hpp"
#include "weft/io/read_options.hpp"
#include "weft/sparse/host_csr.hpp"

namespace weft::detail {

/// Reads the rest of a file: symmetry is expanded, repeats are summed in order and zeros are kept.
template <class T, class Index>
HostCsr<T, Index> read_host_csr(EntrySource& file, const ReadOptions& options = {});

/// The same with all its elements.
template <class T>
HostDense<T> read_host_dense(EntrySource& file, const ReadOptions& options = {});

}  // namespace weft::detail
