// Plugins that are already built depend on every number here. Lines may be added, never changed,
// except that the size of a struct that starts with `size` may grow.

#include <doctest/doctest.h>

#include <cstddef>
#include <initializer_list>

#include "weft/backend/abi.h"
#include "weft/error.hpp"

#define PIN(type, field, offset, bytes)     \
  CHECK(offsetof(type, field) == (offset)); \
  CHECK(sizeof(type::field) == (bytes))

#define PIN_FUNCTION(name, offset) PIN(weft_plugin, name, offset, 8)

namespace {

void check_consecutive(int first, std::initializer_list<int> constants) {
  for (const int constant : constants) CHECK(constant == first++);
}

}  // namespace

TEST_SUITE_BEGIN("abi");

// NOLINTBEGIN(bugprone-sizeof-expression): fields are pointers too.

TEST_CASE("the structs keep their layout") {
  PIN(weft_host, size, 0, 4);
  PIN(weft_host, abi_version, 4, 4);
  PIN(weft_host, ir_version, 8, 4);
  PIN(weft_host, reserved, 12, 4);
  PIN(weft_host, log, 16, 8);
  PIN(weft_host, cache_folder, 24, 8);
  PIN(weft_host, thread_count, 32, 8);
  CHECK(sizeof(weft_host) == 40);

  PIN(weft_device_info, size, 0, 4);
  PIN(weft_device_info, kind, 4, 4);
  PIN(weft_device_info, priority, 8, 4);
  PIN(weft_device_info, flags, 12, 4);
  PIN(weft_device_info, memory_bytes, 16, 8);
  PIN(weft_device_info, max_allocation_bytes, 24, 8);
  PIN(weft_device_info, shared_memory_bytes, 32, 8);
  PIN(weft_device_info, compute_units, 40, 4);
  PIN(weft_device_info, subgroup_width, 44, 4);
  PIN(weft_device_info, max_group_size, 48, 4);
  PIN(weft_device_info, max_group_extent, 52, 12);
  PIN(weft_device_info, max_group_count, 64, 12);
  PIN(weft_device_info, reserved, 76, 4);
  PIN(weft_device_info, uuid, 80, 16);
  PIN(weft_device_info, name, 96, 256);
  CHECK(sizeof(weft_device_info) == 352);

  PIN(weft_address, buffer, 0, 8);
  PIN(weft_address, offset, 8, 8);
  CHECK(sizeof(weft_address) == 16);

  PIN(weft_graph_node, kernel, 0, 8);
  PIN(weft_graph_node, launch, 8, 8);
  CHECK(sizeof(weft_graph_node) == 16);

  PIN(weft_sink, data, 0, 8);
  PIN(weft_sink, write, 8, 8);
  CHECK(sizeof(weft_sink) == 16);

  PIN(weft_source, size, 0, 4);
  PIN(weft_source, reserved, 4, 4);
  PIN(weft_source, language, 8, 8);
  PIN(weft_source, code, 16, 8);
  PIN(weft_source, code_bytes, 24, 8);
  PIN(weft_source, entry, 32, 8);
  PIN(weft_source, label, 40, 8);
  CHECK(sizeof(weft_source) == 48);

  PIN(weft_argument, scalar_bytes, 0, 4);
  PIN(weft_argument, reserved, 4, 4);
  PIN(weft_argument, scalar, 8, 8);
  PIN(weft_argument, array, 16, 16);
  CHECK(sizeof(weft_argument) == 32);

  PIN(weft_launch, size, 0, 4);
  PIN(weft_launch, argument_count, 4, 4);
  PIN(weft_launch, arguments, 8, 8);
  PIN(weft_launch, group_count, 16, 12);
  PIN(weft_launch, group_size, 28, 12);
  CHECK(sizeof(weft_launch) == 40);

  PIN(weft_task, size, 0, 4);
  PIN(weft_task, reserved, 4, 4);
  PIN(weft_task, run, 8, 8);
  PIN(weft_task, data, 16, 8);
  PIN(weft_task, count, 24, 8);
  PIN(weft_task, grain, 32, 8);
  CHECK(sizeof(weft_task) == 40);

  PIN(weft_csr, size, 0, 4);
  PIN(weft_csr, value_type, 4, 2);
  PIN(weft_csr, index_bytes, 6, 2);
  PIN(weft_csr, rows, 8, 8);
  PIN(weft_csr, cols, 16, 8);
  PIN(weft_csr, entries, 24, 8);
  PIN(weft_csr, row_offsets, 32, 16);
  PIN(weft_csr, columns, 48, 16);
  PIN(weft_csr, values, 64, 16);
  CHECK(sizeof(weft_csr) == 80);

  PIN(weft_spmv, size, 0, 4);
  PIN(weft_spmv, operation, 4, 4);
  PIN(weft_spmv, values_version, 8, 8);
  PIN(weft_spmv, alpha, 16, 8);
  PIN(weft_spmv, beta, 24, 8);
  PIN(weft_spmv, x, 32, 16);
  PIN(weft_spmv, y, 48, 16);
  PIN(weft_spmv, hints, 64, 8);
  CHECK(WEFT_MANY_PRODUCTS == 1);
  CHECK(sizeof(weft_spmv) == 72);

  PIN(weft_spmm, size, 0, 4);
  PIN(weft_spmm, operation, 4, 4);
  PIN(weft_spmm, values_version, 8, 8);
  PIN(weft_spmm, alpha, 16, 8);
  PIN(weft_spmm, beta, 24, 8);
  PIN(weft_spmm, x, 32, 16);
  PIN(weft_spmm, y, 48, 16);
  PIN(weft_spmm, hints, 64, 8);
  PIN(weft_spmm, columns, 72, 8);
  PIN(weft_spmm, x_leading_dimension, 80, 8);
  PIN(weft_spmm, y_leading_dimension, 88, 8);
  CHECK(sizeof(weft_spmm) == 96);

  PIN(weft_dense, size, 0, 4);
  PIN(weft_dense, value_type, 4, 2);
  PIN(weft_dense, reserved, 6, 2);
  PIN(weft_dense, rows, 8, 8);
  PIN(weft_dense, cols, 16, 8);
  PIN(weft_dense, leading_dimension, 24, 8);
  PIN(weft_dense, values, 32, 16);
  CHECK(sizeof(weft_dense) == 48);

  PIN(weft_gemm, size, 0, 4);
  PIN(weft_gemm, operation, 4, 4);
  PIN(weft_gemm, alpha, 8, 8);
  PIN(weft_gemm, beta, 16, 8);
  PIN(weft_gemm, a, 24, 8);
  PIN(weft_gemm, x, 32, 8);
  PIN(weft_gemm, y, 40, 8);
  CHECK(sizeof(weft_gemm) == 48);

  PIN(weft_analysis, size, 0, 4);
  PIN(weft_analysis, reserved, 4, 4);
  PIN(weft_analysis, factors, 8, 8);
  PIN(weft_analysis, entries, 16, 8);
  PIN(weft_analysis, operations, 24, 8);
  PIN(weft_analysis, bytes, 32, 8);
  PIN(weft_analysis, seconds, 40, 8);
  CHECK(sizeof(weft_analysis) == 48);

  PIN(weft_factor_report, size, 0, 4);
  PIN(weft_factor_report, outcome, 4, 4);
  PIN(weft_factor_report, shortcuts, 8, 4);
  PIN(weft_factor_report, has_inertia, 12, 4);
  PIN(weft_factor_report, negative_eigenvalues, 16, 8);
  PIN(weft_factor_report, smallest_pivot, 24, 8);
  CHECK(sizeof(weft_factor_report) == 32);

  PIN(weft_kernel_worth, size, 0, 4);
  PIN(weft_kernel_worth, group_size, 4, 12);
  PIN(weft_kernel_worth, least_items, 16, 8);
  CHECK(sizeof(weft_kernel_worth) == 24);
}

TEST_CASE("the table keeps its layout") {
  PIN(weft_plugin, size, 0, 4);
  PIN(weft_plugin, abi_version, 4, 4);
  PIN(weft_plugin, ir_version, 8, 4);
  PIN(weft_plugin, reserved, 12, 4);
  PIN_FUNCTION(last_error, 16);
  PIN_FUNCTION(probe, 24);
  PIN_FUNCTION(describe, 32);
  PIN_FUNCTION(open, 40);
  PIN_FUNCTION(close, 48);
  PIN_FUNCTION(allocate, 56);
  PIN_FUNCTION(free, 64);
  PIN_FUNCTION(write, 72);
  PIN_FUNCTION(read, 80);
  PIN_FUNCTION(copy, 88);
  PIN_FUNCTION(fill, 96);
  PIN_FUNCTION(create_stream, 104);
  PIN_FUNCTION(destroy_stream, 112);
  PIN_FUNCTION(synchronize_stream, 120);
  PIN_FUNCTION(record_event, 128);
  PIN_FUNCTION(destroy_event, 136);
  PIN_FUNCTION(wait_event, 144);
  PIN_FUNCTION(synchronize_event, 152);
  PIN_FUNCTION(elapsed_seconds, 160);
  PIN_FUNCTION(host_pointer, 168);
  PIN_FUNCTION(run_native, 176);
  PIN_FUNCTION(build_kernel, 184);
  PIN_FUNCTION(destroy_kernel, 192);
  PIN_FUNCTION(launch, 200);
  PIN_FUNCTION(compiler_identity, 208);
  PIN_FUNCTION(save_kernel, 216);
  PIN_FUNCTION(load_kernel, 224);
  PIN_FUNCTION(generated_source, 232);
  PIN_FUNCTION(copy_peer, 240);
  PIN_FUNCTION(import_buffer, 248);
  PIN_FUNCTION(export_buffer, 256);
  PIN_FUNCTION(import_stream, 264);
  PIN_FUNCTION(export_stream, 272);
  PIN_FUNCTION(export_context, 280);
  PIN_FUNCTION(create_spmv_plan, 288);
  PIN_FUNCTION(destroy_spmv_plan, 296);
  PIN_FUNCTION(spmv, 304);
  PIN_FUNCTION(analyze_csr, 312);
  PIN_FUNCTION(analyze_dense, 320);
  PIN_FUNCTION(destroy_factors, 328);
  PIN_FUNCTION(factor, 336);
  PIN_FUNCTION(solve, 344);
  PIN_FUNCTION(spmv_and_run, 352);
  PIN_FUNCTION(create_graph, 360);
  PIN_FUNCTION(destroy_graph, 368);
  PIN_FUNCTION(launch_graph, 376);
  PIN_FUNCTION(spmm, 384);
  PIN_FUNCTION(gemm, 392);
  PIN_FUNCTION(factor_with_shortcuts, 400);
  PIN_FUNCTION(solve_columns, 408);
  PIN_FUNCTION(weigh_kernel, 416);
  PIN_FUNCTION(run_compiled, 424);
  PIN_FUNCTION(allocate_exportable, 432);
  PIN_FUNCTION(attach_thread, 440);
  CHECK(sizeof(weft_plugin) == 448);
}

// NOLINTEND(bugprone-sizeof-expression)

TEST_CASE("the constants keep their values") {
  CHECK(WEFT_ABI_VERSION == 1);
  CHECK(doctest::String(WEFT_LANGUAGE_IR) == "weft-ir");
  check_consecutive(
      -1, {WEFT_DECLINED, WEFT_OK, WEFT_INVALID_ARGUMENT, WEFT_BAD_INPUT, WEFT_UNAVAILABLE,
           WEFT_UNSUPPORTED, WEFT_OVERFLOW, WEFT_INVALID_KERNEL, WEFT_OUT_OF_MEMORY,
           WEFT_COMPILE_FAILED, WEFT_DEVICE_FAILED, WEFT_SYSTEM_FAILED});
  check_consecutive(1, {WEFT_LOG_DEBUG, WEFT_LOG_INFO, WEFT_LOG_WARNING});
  check_consecutive(0, {WEFT_KIND_CPU, WEFT_KIND_GPU, WEFT_KIND_ACCELERATOR});
  check_consecutive(0, {WEFT_FLOAT, WEFT_DOUBLE, WEFT_COMPLEX_FLOAT, WEFT_COMPLEX_DOUBLE});
  check_consecutive(0, {WEFT_PLAIN, WEFT_TRANSPOSE, WEFT_CONJUGATE_TRANSPOSE});
  check_consecutive(0, {WEFT_LU, WEFT_CHOLESKY});
  check_consecutive(0, {WEFT_FACTORED, WEFT_SINGULAR, WEFT_NOT_DEFINITE});
  check_consecutive(1, {WEFT_IS_REDUCTION, WEFT_WANTS_COMPILED});
  CHECK(WEFT_PRIORITY_PORTABLE_CPU == 100);
  CHECK(WEFT_PRIORITY_NATIVE_CPU == 200);
  CHECK(WEFT_PRIORITY_PORTABLE_INTEGRATED_GPU == 299);
  CHECK(WEFT_PRIORITY_PORTABLE_GPU == 300);
  CHECK(WEFT_PRIORITY_NATIVE_INTEGRATED_GPU == 399);
  CHECK(WEFT_PRIORITY_NATIVE_GPU == 400);
  CHECK(WEFT_DEVICE_NATIVE == 1);
  CHECK(WEFT_DEVICE_FP64 == 2);
  CHECK(WEFT_DEVICE_ATOMIC64 == 4);
  CHECK(WEFT_DEVICE_FORK_SAFE == 8);
  CHECK(WEFT_DEVICE_POINTER_HANDLES == 16);
}

TEST_CASE("error codes are the ABI's statuses") {
  using enum weft::ErrorCode;
  int status = WEFT_INVALID_ARGUMENT;
  for (const auto code :
       {invalid_argument, bad_input, unavailable, unsupported, overflow, invalid_kernel,
        out_of_memory, compile_failed, device_failed, system_failed}) {
    CHECK(static_cast<int>(code) == status++);
  }
}

TEST_SUITE_END();
