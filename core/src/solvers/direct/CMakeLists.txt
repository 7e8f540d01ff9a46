target_sources(weft_core PRIVATE augmented_system.cpp factorization.cpp matrix_factors.cpp)
