/* The plugin ABI: all that crosses between libweft_core and a plugin, in plain C.
 *
 * Growth     A struct that starts with `size` only grows at its end. Whoever fills it sets `size`
 *            to the bytes that are valid, and a reader takes what lies beyond as zero. Other
 *            structs never change.
 * Threads    Any function may be called from any thread, at the same time as any other and on the
 *            same objects, except that nothing else uses an object while it is destroyed.
 * Ownership  Pointers passed in are valid for the call alone. Handles are the plugin's, and are
 *            released by the function that says so.
 * Order      Work on one stream runs in the order of the calls. A call may return before its work
 *            is done unless it says otherwise; a failure of such work is reported by a later call.
 */
#ifndef WEFT_BACKEND_ABI_H
#define WEFT_BACKEND_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises only with a change that a struct's size cannot express. */
#define WEFT_ABI_VERSION 1

#ifdef _WIN32
#define WEFT_PLUGIN_EXPORT __declspec(dllexport)
#else
#define WEFT_PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

/* After an error, which is any positive status, `last_error` gives the text. */
typedef int32_t weft_status;
enum {
  WEFT_DECLINED = -1, /* From an optional function: "not this case". Core then does the work. */
  WEFT_OK = 0,
  WEFT_INVALID_ARGUMENT = 1,
  WEFT_BAD_INPUT = 2,
  WEFT_UNAVAILABLE = 3,
  WEFT_UNSUPPORTED = 4,
  WEFT_OVERFLOW = 5,
  WEFT_INVALID_KERNEL = 6,
  WEFT_OUT_OF_MEMORY = 7,
  WEFT_COMPILE_FAILED = 8,
  WEFT_DEVICE_FAILED = 9,
  WEFT_SYSTEM_FAILED = 10
};

/* Handles. A plugin defines these structs as it likes; a valid handle is never null. */
typedef struct weft_context weft_context; /* an open device */
typedef struct weft_buffer weft_buffer;
typedef struct weft_stream weft_stream;
typedef struct weft_event weft_event;
typedef struct weft_kernel weft_kernel;
typedef struct weft_spmv_plan weft_spmv_plan;
typedef struct weft_factors weft_factors;
typedef struct weft_graph weft_graph;

enum { WEFT_LOG_DEBUG = 1, WEFT_LOG_INFO = 2, WEFT_LOG_WARNING = 3 };

/* What core tells a plugin first. It stays valid until the process ends. */
typedef struct weft_host {
  uint32_t size;
  uint32_t abi_version;
  uint32_t ir_version;
  uint32_t reserved;
  void (*log)(int32_t level, const char* message);
  /* For a vendor's library that wants them; either may be null. The folder for files that only save
   * time, which is empty where there is none, and the host threads that Weft was given. */
  const char* (*cache_folder)(void);
  uint32_t (*thread_count)(void);
} weft_host;

enum { WEFT_KIND_CPU = 0, WEFT_KIND_GPU = 1, WEFT_KIND_ACCELERATOR = 2 };

/* Probing takes the working device with the highest priority, with two exceptions. An integrated
 * GPU comes after every card, and a device without WEFT_DEVICE_FP64 after the native CPU. */
enum {
  WEFT_PRIORITY_PORTABLE_CPU = 100, /* a processor behind a portable API, such as OpenCL */
  WEFT_PRIORITY_NATIVE_CPU = 200,
  WEFT_PRIORITY_PORTABLE_INTEGRATED_GPU = 299,
  WEFT_PRIORITY_PORTABLE_GPU = 300,
  WEFT_PRIORITY_NATIVE_INTEGRATED_GPU = 399,
  WEFT_PRIORITY_NATIVE_GPU = 400
};

enum {
  WEFT_DEVICE_NATIVE = 1,   /* Launches by `run_native`. Without it, by `build_kernel`. */
  WEFT_DEVICE_FP64 = 2,     /* Has double precision. */
  WEFT_DEVICE_ATOMIC64 = 4, /* Has atomic operations on 64-bit values. */
  /* Still works in the child of a fork. */
  WEFT_DEVICE_FORK_SAFE = 8,
  /* The native handle of a buffer is its address, so core can tell where two of them overlap. */
  WEFT_DEVICE_POINTER_HANDLES = 16
};

/* Core zeroes this and sets `size`; the plugin writes no further than that. In the arrays,
 * dimension 0 varies fastest. A native device may leave the limits on groups 0. */
typedef struct weft_device_info {
  uint32_t size;
  uint32_t kind;
  int32_t priority;
  uint32_t flags;
  uint64_t memory_bytes;
  uint64_t max_allocation_bytes;
  uint64_t shared_memory_bytes; /* for one group */
  uint32_t compute_units;
  uint32_t subgroup_width; /* The lanes that a shuffle spans: a power of 2 to 64; 1 for none. */
  uint32_t max_group_size;
  uint32_t max_group_extent[3];
  uint32_t max_group_count[3];
  uint32_t reserved;
  uint8_t uuid[16]; /* of the physical device; all 0 where it is not known */
  char name[256];
} weft_device_info;

/* A position in device memory. */
typedef struct weft_address {
  weft_buffer* buffer; /* null for an empty array */
  uint64_t offset;     /* in bytes */
} weft_address;

/* Takes bytes of any length from a plugin. Each `write` appends. */
typedef struct weft_sink {
  void* data;
  void (*write)(void* data, const char* bytes, uint64_t count);
} weft_sink;

#define WEFT_LANGUAGE_IR "weft-ir"

typedef struct weft_source {
  uint32_t size;
  uint32_t reserved;
  const char* language; /* WEFT_LANGUAGE_IR, or "cuda", "ptx", "hip", "opencl-c", "spirv" */
  const char* code;     /* followed by a 0 byte that `code_bytes` does not count */
  uint64_t code_bytes;
  const char* entry; /* the kernel's name in a vendor's language; empty for the IR */
  const char* label; /* for people and profilers: any text, never part of the code */
} weft_source;

typedef struct weft_argument {
  uint32_t scalar_bytes; /* 1, 2, 4 or 8; 0 for an array */
  uint32_t reserved;
  uint8_t scalar[8]; /* as the value lies in memory */
  weft_address array;
} weft_argument;

/* Core keeps each count and size at 1 or more, and within the device's and the kernel's limits. */
typedef struct weft_launch {
  uint32_t size;
  uint32_t argument_count;
  const weft_argument* arguments;
  uint32_t group_count[3];
  uint32_t group_size[3];
} weft_launch;

typedef struct weft_graph_node {
  weft_kernel* kernel;
  const weft_launch* launch;
} weft_graph_node;

/* Hints for `weigh_kernel`. */
enum {
  WEFT_IS_REDUCTION = 1,  /* The native form keeps several partial results side by side. */
  WEFT_WANTS_COMPILED = 2 /* The user asks for the compiled form, whatever it gains. */
};

/* Core zeroes this and sets `size`; the plugin writes no further than that. */
typedef struct weft_kernel_worth {
  uint32_t size;
  uint32_t group_size[3]; /* that its launches must have */
  int64_t least_items;    /* A smaller launch is left to the native form. */
} weft_kernel_worth;

/* Host code over the units [0, count). `run` takes any non-empty part of them, from any thread. */
typedef struct weft_task {
  uint32_t size;
  uint32_t reserved;
  void (*run)(const void* data, int64_t begin, int64_t end);
  const void* data;
  int64_t count;
  int64_t grain; /* the fewest units that are worth handing to another thread */
} weft_task;

enum { WEFT_FLOAT = 0, WEFT_DOUBLE = 1, WEFT_COMPLEX_FLOAT = 2, WEFT_COMPLEX_DOUBLE = 3 };

/* A valid CSR matrix from 0, with at least one entry, and with the columns of each row ascending.
 * Its buffers outlive every plan made from it, and its pattern never changes. */
typedef struct weft_csr {
  uint32_t size;
  uint16_t value_type;
  uint16_t index_bytes; /* 4 or 8, signed, for both offsets and columns */
  int64_t rows;
  int64_t cols;
  int64_t entries;
  weft_address row_offsets;
  weft_address columns;
  weft_address values;
} weft_csr;

enum { WEFT_PLAIN = 0, WEFT_TRANSPOSE = 1, WEFT_CONJUGATE_TRANSPOSE = 2 };

/* Core expects many more products with these values, so a copy of them in a faster layout would
 * pay: they are a solver's, or keep coming back. */
enum { WEFT_MANY_PRODUCTS = 1 };

/* y = alpha op(A) x + beta y, where x and y do not overlap. With beta 0, y is never read. A NaN in
 * x reaches only the rows that store its column. */
typedef struct weft_spmv {
  uint32_t size;
  uint32_t operation;
  /* Differs whenever the matrix's values may have changed. 0 means that they may change
   * unannounced, so no copy of them may be used. */
  uint64_t values_version;
  const void* alpha; /* on the host, of the matrix's value type */
  const void* beta;
  weft_address x;
  weft_address y;
  uint64_t hints; /* A plugin may ignore any. */
} weft_spmv;

/* Y = alpha op(A) X + beta Y for column-major blocks, each of whose columns is as in weft_spmv.
 * What lies between the columns is neither read nor written. */
typedef struct weft_spmm {
  uint32_t size;
  uint32_t operation;
  uint64_t values_version;
  const void* alpha;
  const void* beta;
  weft_address x;
  weft_address y;
  uint64_t hints;
  int64_t columns;             /* of X and of Y: 2 or more */
  int64_t x_leading_dimension; /* in elements, and at least the rows of X */
  int64_t y_leading_dimension;
} weft_spmm;

/* A column-major matrix with at least one element. Its buffer outlives all that is made from it. */
typedef struct weft_dense {
  uint32_t size;
  uint16_t value_type;
  uint16_t reserved;
  int64_t rows;
  int64_t cols;
  int64_t leading_dimension; /* in elements, and at least `rows` */
  weft_address values;
} weft_dense;

/* Y = alpha op(A) X + beta Y, for matrices of one value type whose shapes fit. Y shares no element
 * with A or X, though one may lie between the columns of another. With beta 0, Y is never read. */
typedef struct weft_gemm {
  uint32_t size;
  uint32_t operation;
  const void* alpha; /* on the host, of the matrices' value type */
  const void* beta;
  const weft_dense* a;
  const weft_dense* x;
  const weft_dense* y;
} weft_gemm;

/* Kinds of factorisation. All but Cholesky pivot. Cholesky takes the matrix to be Hermitian, and
 * uses only the entries on and below its diagonal. The others get all entries, and of a symmetric
 * or Hermitian matrix they may use either triangle or both. */
enum {
  WEFT_LU = 0,
  WEFT_CHOLESKY = 1,
  WEFT_LDLH = 2,            /* For a Hermitian matrix, which includes a real symmetric one. */
  WEFT_LDLT = 3,            /* For a complex symmetric one. */
  WEFT_CHOLESKY_OR_LDLH = 4 /* As WEFT_LDLH, where the matrix is likely to be positive definite. */
};

/* Core zeroes this and sets `size`; the plugin writes no further than that. The numbers are
 * estimates for one call of `factor`, and 0 where the plugin has none. */
typedef struct weft_analysis {
  uint32_t size;
  uint32_t reserved;
  weft_factors* factors;
  double entries;    /* that the factors store */
  double operations; /* additions and multiplications of the matrix's value type */
  double bytes;      /* of memory, at the peak */
  double seconds;    /* from a fixed model of the device, and never from a clock */
} weft_analysis;

/* How `factor` ended: LU may find no pivot, and Cholesky one that is not positive. Rounding can
 * hide a singular matrix, so only a residual shows that a solution is one. */
enum { WEFT_FACTORED = 0, WEFT_SINGULAR = 1, WEFT_NOT_DEFINITE = 2 };

/* Shortcuts that make factors cheaper and less exact. Core makes up for them by refinement, and
 * factors again without them where that does not converge. */
enum {
  WEFT_SINGLE_PRECISION = 1,
  WEFT_STATIC_PIVOTS = 2 /* Small pivots are used as they come, or replaced. */
};

/* Core zeroes this and sets `size`; the plugin writes no further than that. */
typedef struct weft_factor_report {
  uint32_t size;
  uint32_t outcome;
  uint32_t shortcuts;           /* that were taken */
  uint32_t has_inertia;         /* 1 where the next field is known */
  int64_t negative_eigenvalues; /* of the Hermitian matrix that the factors stand for */
  double smallest_pivot;        /* with the rows scaled to unit size; 0 where it is not known */
} weft_factor_report;

/* A plugin's table, valid until the process ends. */
typedef struct weft_plugin {
  uint32_t size;
  uint32_t abi_version; /* the oldest ABI that the plugin can work with */
  uint32_t ir_version;  /* the newest IR that it reads */
  uint32_t reserved;

  /* ---- Required ---- */

  /* The calling thread's last error, valid until its next call. It names the cause and the cure. */
  const char* (*last_error)(void);
  /* Starts the driver and counts the devices; an error says why there are none. Called once in
   * a process. Core first calls it and `describe` in another process, and caches the answers. */
  weft_status (*probe)(uint32_t* device_count);
  weft_status (*describe)(uint32_t device, weft_device_info* info);
  weft_status (*open)(uint32_t device, weft_context** context);
  /* Called when the context's objects are gone, or never: core keeps devices to the end. */
  void (*close)(weft_context*);

  /* Uninitialised memory, aligned to 16 bytes or more, for work that follows on `stream`. No size
   * passed to these functions is 0. */
  weft_status (*allocate)(weft_context*, weft_stream*, uint64_t bytes, weft_buffer** buffer);
  /* Work already on `stream` may still use the buffer; no other work does. This may be called
   * while the process exits, after the driver has shut down. */
  void (*free)(weft_context*, weft_stream*, weft_buffer*);
  /* Is done with `from` when it returns. */
  weft_status (*write)(weft_context*, weft_stream*, weft_address to, const void* from,
                       uint64_t bytes);
  /* Has filled `to` when it returns. */
  weft_status (*read)(weft_context*, weft_stream*, void* to, weft_address from, uint64_t bytes);
  /* The two ranges do not overlap. */
  weft_status (*copy)(weft_context*, weft_stream*, weft_address to, weft_address from,
                      uint64_t bytes);
  weft_status (*fill)(weft_context*, weft_stream*, weft_address to, uint8_t byte, uint64_t bytes);

  weft_status (*create_stream)(weft_context*, weft_stream** stream);
  /* Work that is already queued still completes. */
  void (*destroy_stream)(weft_context*, weft_stream*);
  weft_status (*synchronize_stream)(weft_context*, weft_stream*);

  /* Makes a new event that happens when the work now on the stream is done. */
  weft_status (*record_event)(weft_context*, weft_stream*, weft_event** event);
  /* Waits that are already queued still hold. */
  void (*destroy_event)(weft_context*, weft_event*);
  /* Later work on the stream waits for an event of the same context. */
  weft_status (*wait_event)(weft_context*, weft_stream*, weft_event*);
  weft_status (*synchronize_event)(weft_context*, weft_event*);
  /* Both events have happened. */
  weft_status (*elapsed_seconds)(weft_context*, weft_event* from, weft_event* to, double* seconds);

  /* ---- Required of a native device ---- */

  weft_status (*host_pointer)(weft_context*, weft_buffer*, void** pointer);
  /* Runs each unit once, after the stream's earlier work, and returns when all are done. */
  weft_status (*run_native)(weft_context*, weft_stream*, const weft_task*);

  /* ---- Required of any other device ---- */

  /* Also gives the most items that a group of this kernel may have. An unknown language is
   * WEFT_UNSUPPORTED. The text of WEFT_COMPILE_FAILED holds the compiler's log and the source. */
  weft_status (*build_kernel)(weft_context*, const weft_source*, weft_kernel** kernel,
                              uint32_t* max_group_size);
  /* No queued work uses the kernel. */
  void (*destroy_kernel)(weft_context*, weft_kernel*);
  weft_status (*launch)(weft_context*, weft_stream*, weft_kernel*, const weft_launch*);

  /* ---- Optional: each may be null, or return WEFT_DECLINED ---- */

  /* For the disk cache. The identity names all that a saved kernel depends on beside its source:
   * the device's model, the compiler, its options, and the plugin's own code generator. */
  weft_status (*compiler_identity)(weft_context*, weft_sink identity);
  weft_status (*save_kernel)(weft_context*, weft_kernel*, weft_sink binary);
  weft_status (*load_kernel)(weft_context*, const weft_source*, const char* binary,
                             uint64_t binary_bytes, weft_kernel** kernel, uint32_t* max_group_size);
  /* The text that the plugin hands its compiler for this IR. */
  weft_status (*generated_source)(weft_context*, const weft_source*, weft_sink text);

  /* From another device of this plugin, whose work on `from` is done. Queued on `stream`. */
  weft_status (*copy_peer)(weft_context*, weft_stream*, weft_address to, weft_context* source,
                           weft_address from, uint64_t bytes);

  /* The vendor's own objects: a device pointer or memory object, a stream or queue, a context.
   * What is imported stays the user's: `free` and `destroy_stream` release only the handle. */
  weft_status (*import_buffer)(weft_context*, void* native, uint64_t bytes, weft_buffer** buffer);
  weft_status (*export_buffer)(weft_context*, weft_buffer*, void** native);
  weft_status (*import_stream)(weft_context*, void* native, weft_stream** stream);
  weft_status (*export_stream)(weft_context*, weft_stream*, void** native);
  weft_status (*export_context)(weft_context*, void** native);

  /* Core makes a plan at a matrix's first product. Calls on one plan never overlap, and the work
   * of each is ordered after that of the last. `spmv` too may decline, before it writes anything.
   * A plan is destroyed as a buffer is freed. */
  weft_status (*create_spmv_plan)(weft_context*, weft_stream*, const weft_csr*,
                                  weft_spmv_plan** plan);
  void (*destroy_spmv_plan)(weft_context*, weft_stream*, weft_spmv_plan*);
  weft_status (*spmv)(weft_context*, weft_stream*, weft_spmv_plan*, const weft_spmv*);

  /* Direct solvers. An analysis prepares factors for a square matrix, whose values may guide it,
   * and leaves the costly work to `factor`. It declines a kind or a value type that it does not
   * know. Calls on one set of factors never overlap and come on one stream. Factors are destroyed
   * as a buffer is freed. */
  weft_status (*analyze_csr)(weft_context*, weft_stream*, const weft_csr*, uint32_t kind,
                             weft_analysis* analysis);
  weft_status (*analyze_dense)(weft_context*, weft_stream*, const weft_dense*, uint32_t kind,
                               weft_analysis* analysis);
  void (*destroy_factors)(weft_context*, weft_stream*, weft_factors*);
  /* From the values that the matrix now has, which it leaves unchanged. It may be called again
   * after any outcome or error. It declines values for which it can give neither true factors nor
   * the reason, as where it would have to perturb a pivot. */
  weft_status (*factor)(weft_context*, weft_stream*, weft_factors*, uint32_t* outcome);
  /* x = inverse(A) b, after a `factor` that gave WEFT_FACTORED and whatever the matrix's values
   * have become since. x and b do not overlap, and x is never read. It never declines. */
  weft_status (*solve)(weft_context*, weft_stream*, weft_factors*, weft_address x, weft_address b);

  /* For a native device: `spmv` and then `run_native`, in one pass. Of y, unit u of the task uses
   * only the `unit_rows` elements from u * `unit_rows` on, and the units cover y. It changes
   * neither x nor the matrix. So each unit may run as soon as its rows are done, and still in the
   * cache. A plugin that declines has done neither. */
  weft_status (*spmv_and_run)(weft_context*, weft_stream*, weft_spmv_plan*, const weft_spmv*,
                              const weft_task*, int64_t unit_rows);

  /* One or more launches, to be queued again and again in their order and with the same arguments.
   * Their kernels outlive the graph, and their buffers each use of it. Calls on one graph never
   * overlap and come on one stream. It is destroyed as a buffer is freed. `launch_graph` never
   * declines. */
  weft_status (*create_graph)(weft_context*, const weft_graph_node* nodes, uint32_t count,
                              weft_graph** graph);
  void (*destroy_graph)(weft_context*, weft_stream*, weft_graph*);
  weft_status (*launch_graph)(weft_context*, weft_stream*, weft_graph*);

  /* As `spmv`, for several columns. The task is null, except that a native device may get one as
   * in `spmv_and_run`, whose units then use their rows of every column of Y. */
  weft_status (*spmm)(weft_context*, weft_stream*, weft_spmv_plan*, const weft_spmm*,
                      const weft_task*, int64_t unit_rows);

  /* A dense product, in which a vector is one column. It may decline before it writes anything, and
   * decides alike for equal calls. A fork in another thread waits for it to return. */
  weft_status (*gemm)(weft_context*, weft_stream*, const weft_gemm*);

  /* As `factor`, with leave to take some shortcuts. Core calls it in the place of `factor`. For
   * this, an analysis and a solve, a fork in another thread waits as it does for `gemm`. */
  weft_status (*factor_with_shortcuts)(weft_context*, weft_stream*, weft_factors*,
                                       uint32_t allowed_shortcuts, weft_factor_report* report);
  /* X = inverse(op(A)) B, in the place of `solve`. The operation is WEFT_PLAIN or, for WEFT_LU
   * alone, WEFT_CONJUGATE_TRANSPOSE. Where it declines, core factors anew, at last on the host. */
  weft_status (*solve_columns)(weft_context*, weft_stream*, weft_factors*, uint32_t operation,
                               const weft_dense* x, const weft_dense* b);

  /* For a native device that also has `build_kernel`. Core asks this of a user's kernel at its
   * first sizeable launch, and builds the kernel unless the plugin declines. It compiles nothing,
   * and decides alike for equal calls. Where the build then fails, the native form runs. */
  weft_status (*weigh_kernel)(weft_context*, const weft_source*, uint32_t hints,
                              weft_kernel_worth* worth);
  /* Runs such a kernel after the stream's earlier work, and returns when it is done. It may
   * decline before it runs anything, and then the native form runs. */
  weft_status (*run_compiled)(weft_context*, weft_stream*, weft_kernel*, const weft_launch*);

  /* For a library, such as MPI, that is handed the device's memory and knows nothing of Weft. The
   * first is as `allocate`, for memory that another process can map. The second leaves the calling
   * thread able to use the vendor's API, and does not replace a context that it has. */
  weft_status (*allocate_exportable)(weft_context*, weft_stream*, uint64_t bytes,
                                     weft_buffer** buffer);
  weft_status (*attach_thread)(weft_context*);
} weft_plugin;

/* The one symbol that a plugin exports. It touches no driver. Null refuses this host. */
WEFT_PLUGIN_EXPORT const weft_plugin* weft_plugin_entry(const weft_host* host);

#ifdef __cplusplus
}
#endif

#endif
