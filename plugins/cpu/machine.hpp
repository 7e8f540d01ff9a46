#pragma once

// What the plugin asks the operating system about the machine.

#include <cstdint>
#include <optional>
#include <string>

namespace weft::cpu {

std::string processor_name();

/// The path of a file in the folder above the plugin's. Empty where there is none, and outside
/// Linux.
std::string file_beside_plugins(const char* name);

/// 0 outside Linux.
std::uint64_t swap_bytes();

/// How many processors of this node Slurm has given to the job or its step.
std::optional<int> slurm_processors();

/// WEFT_NUM_THREADS, or else the first of OMP_NUM_THREADS, or else the share of processors.
int configured_threads();

}  // namespace weft::cpu
