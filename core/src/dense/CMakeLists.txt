target_sources(weft_core PRIVATE dense.cpp gram_schmidt.cpp host_eigen.cpp plugin_gemm.cpp products.cpp)
