#pragma once

#include <arrow/memory_pool.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "runtime/abi/value.h"

namespace pipec::rt::parquet_io {

/// Whatever it gives is followed by kReadPadding, so that Strings may borrow from it. It refuses sizes that
/// only a damaged file could ask for.
class PaddedPool : public arrow::MemoryPool {
 public:
  /// The library rounds sizes up, and small ones do no harm.
  void allow(std::int64_t size) { limit_ = std::max(limit_, 2 * size); }

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    ARROW_RETURN_NOT_OK(check(size));
    return pool_.Allocate(padded(size), alignment, out);
  }
  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** data) override {
    ARROW_RETURN_NOT_OK(check(size));
    return pool_.Reallocate(padded(old_size), padded(size), alignment, data);
  }
  void Free(std::uint8_t* data, std::int64_t size, std::int64_t alignment) override {
    pool_.Free(data, padded(size), alignment);
  }
  std::int64_t bytes_allocated() const override { return pool_.bytes_allocated(); }
  std::int64_t total_bytes_allocated() const override { return pool_.total_bytes_allocated(); }
  std::int64_t num_allocations() const override { return pool_.num_allocations(); }
  std::string backend_name() const override { return pool_.backend_name(); }

 private:
  static std::int64_t padded(std::int64_t size) { return size + std::int64_t{kReadPadding}; }

  arrow::Status check(std::int64_t size) const {
    return size <= limit_ ? arrow::Status::OK()
                          : arrow::Status::Invalid("a page claims more bytes than its column has");
  }

  std::int64_t limit_ = 64 << 20;
  arrow::MemoryPool& pool_ = *arrow::system_memory_pool();
};

}  // namespace pipec::rt::parquet_io
