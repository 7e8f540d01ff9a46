#include "compiler/compiler.hpp"

const char* weft::cpu::spmd::compiler_sources_hash() { return WEFT_COMPILER_HASH; }
