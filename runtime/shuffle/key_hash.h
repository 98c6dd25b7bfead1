// The hash that places a key. Its high bits pick the partition and the bucket, its low 32 bits the table
// slot.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/rows.h"

namespace pipec::rt {

using KeyHash = std::uint64_t;

/// Rows that each begin with a key, `stride` words apart. There are at most kBatchRows of them.
struct KeyedRows {
  const Word* first;
  std::size_t stride;
  std::size_t count;

  const Word* operator[](std::size_t row) const { return first + row * stride; }
};

/// Cuts a batch of any length into KeyedRows, until `visit` gives false.
template <typename Visit>
bool for_each_slice(Batch batch, std::size_t stride, Visit visit) {
  for (std::size_t done = 0; done < batch.count; done += kBatchRows) {
    const std::size_t left = batch.count - done;
    if (!visit(KeyedRows{batch.rows + done * stride, stride, left < kBatchRows ? left : kBatchRows}))
      return false;
  }
  return true;
}

/// The same on every machine, and for keys that are `equal`.
void hash_keys(const Type* key, KeyedRows rows, KeyHash* hashes);

/// Cuts each of `outer` equal ranges of hashes into `count` buckets. Buckets are therefore in the order of
/// their hashes, and a key's partition does not depend on how many buckets a partition has.
struct Radix {
  std::uint32_t outer = 1;
  std::uint32_t count = 1;

  std::uint32_t bucket_of(KeyHash hash) const {
    const auto within_outer = static_cast<std::uint32_t>((hash >> 32) * outer);
    return (std::uint64_t{within_outer} * count) >> 32;
  }
  /// Cuts one of these buckets further.
  Radix refined(std::uint32_t pieces) const { return {outer * count, pieces}; }
};

}  // namespace pipec::rt
