target_sources(weft_core PRIVATE
  arithmetic.cpp assembly.cpp convert.cpp csr.cpp dirichlet.cpp elimination.cpp filter.cpp
  generic_product.cpp host_csr.cpp hub_products.cpp lifting.cpp long_product_rows.cpp multiply.cpp
  norm.cpp packed_columns.cpp pattern.cpp pattern_union.cpp plugin_product.cpp product_pattern.cpp
  row_split.cpp sliced_product.cpp slices.cpp sparse_product.cpp transposition.cpp
  triple_product.cpp validate.cpp)
