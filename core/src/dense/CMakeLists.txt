target_sources(weft_core PRIVATE dense.cpp gram_schmidt.cpp products.cpp)
