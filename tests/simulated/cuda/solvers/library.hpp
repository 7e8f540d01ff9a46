#pragma once

// What the stand-ins for cuDSS and cuSOLVER need of the driver.

#include <library_types.h>

#include <vector>

#include "elimination.hpp"
#include "simulated/cuda/data_type.hpp"
#include "simulated/cuda/driver.hpp"
#include "simulated/engine/allocation.hpp"
#include "simulated/engine/sparse.hpp"
#include "support/narrowed.hpp"

namespace weft::simulated::cuda {

/// Checked device memory that queued work may read and write.
class Numbers {
 public:
  Numbers(const void* data, std::int64_t count, cudaDataType type)
      : data_(const_cast<void*>(data)), count_(count), type_(type) {
    require_array(data, count, bytes());
  }

  [[nodiscard]] const void* data() const { return data_; }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] cudaDataType type() const { return type_; }

  std::vector<Number> read(Access& access) const {
    open_own(access, data_, count_ * bytes());
    return with_type(type_,
                     [&]<class T>(T) { return std::vector<Number>(as<T>(), as<T>() + count_); });
  }

  void write(Access& access, const std::vector<Number>& values) const {
    open_own(access, data_, count_ * bytes());
    with_type(type_, [&]<class T>(T) {
      for (std::int64_t i = 0; i < count_; ++i) as<T>()[i] = test::narrowed<T>(values[i]);
    });
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return bytes_of(type_); }
  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data_);
  }

  void* data_;
  std::int64_t count_;
  cudaDataType type_;
};

/// A library's handle, which works in the context that made it.
struct SolverSession {
  void submit(const std::vector<const void*>& arrays, const Queue::Work& work) {
    require(context == &driver().healthy(current_context()), CUDA_ERROR_INVALID_CONTEXT,
            "the handle was made in another context");
    Queue& queue = driver().queue_of(stream);
    submit_using(queue, arrays, work);
    last_work = queue.end();
  }

  void require_idle() const {
    require_valid(last_work.reached(), "an object that queued work may still use was destroyed");
  }

  Context* context;
  CUstream stream = nullptr;
  Point last_work;
};

/// A result of the driver, as one of a library's own statuses.
template <class Status>
struct Statuses {
  [[nodiscard]] Status of(CUresult result) const {
    switch (result) {
      case CUDA_SUCCESS: return Status{};
      case CUDA_ERROR_INVALID_VALUE:
      case CUDA_ERROR_INVALID_HANDLE: return invalid;
      case CUDA_ERROR_NOT_SUPPORTED: return not_supported;
      case CUDA_ERROR_OUT_OF_MEMORY: return no_memory;
      default: return failed;
    }
  }

  Status invalid, not_supported, no_memory, failed;
};

}  // namespace weft::simulated::cuda
