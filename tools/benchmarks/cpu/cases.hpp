#pragma once

// main.cpp lists them.

#include "paired.hpp"

namespace weft::benchmark {

void axpy_case(Report& report);
void collection_case(Report& report);
void columns_case(Report& report);
void dense_case(Report& report);
void direct_case(Report& report);
void dispatch_case(Report& report);
void dot_case(Report& report);
void heat_case(Report& report);
void scan_case(Report& report);
void solve_case(Report& report);
void spgemm_case(Report& report);
void spmm_case(Report& report);
void spmv_case(Report& report);
void start_case(Report& report);
void wedge_case(Report& report);
void wide_indices_case(Report& report);

}  // namespace weft::benchmark
