target_sources(weft_core PRIVATE
  augmented_system.cpp factorization.cpp local_factors.cpp matrix_factors.cpp plugin_factors.cpp
  refinement.cpp)
