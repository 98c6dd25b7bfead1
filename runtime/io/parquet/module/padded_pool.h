#pragma once

#include <arrow/memory_pool.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/memory/budget.h"

namespace pipec::rt::parquet_io {

/// Lends the library Buffers, which are padded so that Strings may borrow from them. It refuses sizes that
/// only a damaged file could ask for.
class PaddedPool : public arrow::MemoryPool {
 public:
  /// The library rounds sizes up, and small ones do no harm.
  void allow(std::int64_t size) { limit_ = std::max(limit_, 2 * size); }

  arrow::Status Allocate(std::int64_t size, std::int64_t /*alignment*/, std::uint8_t** out) override {
    if (size > limit_) return arrow::Status::Invalid("a page claims more bytes than its column has");
    *out = lent_.emplace_back(size + 1).data<std::uint8_t>();
    return arrow::Status::OK();
  }

  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** data) override {
    std::uint8_t* const old = *data;
    ARROW_RETURN_NOT_OK(Allocate(size, alignment, data));
    std::copy_n(old, std::min(old_size, size), *data);
    Free(old, old_size, alignment);
    return arrow::Status::OK();
  }

  void Free(std::uint8_t* data, std::int64_t /*size*/, std::int64_t /*alignment*/) override {
    std::erase_if(lent_, [&](const Buffer& buffer) { return buffer.data<std::uint8_t>() == data; });
  }

  // The budget keeps the accounts.
  std::int64_t bytes_allocated() const override { return 0; }
  std::int64_t total_bytes_allocated() const override { return 0; }
  std::int64_t num_allocations() const override { return 0; }
  std::string backend_name() const override { return "pipe"; }

 private:
  std::int64_t limit_ = 64 << 20;
  std::vector<Buffer> lent_;
};

}  // namespace pipec::rt::parquet_io
