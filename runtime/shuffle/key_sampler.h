#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/memory/row_array.h"

namespace pipec::rt {

/// Keeps the keys of rows spread evenly over a stream of any length: one from each stride of rows, which
/// doubles whenever there are too many. The same rows always give the same sample.
class KeySampler final : public RowSink {
 public:
  struct Limits {
    std::size_t keys;
    std::size_t bytes;
    std::size_t rows = SIZE_MAX;  // It stops its producer after this many.
  };

  KeySampler(const Type* key, const Type* row_type, Limits limits);

  bool push(Batch batch) override;

  const RowArray& keys() const { return keys_; }
  std::size_t rows_seen() const { return rows_seen_; }
  /// The mean size of a whole row, among those that were picked.
  double row_bytes() const;

 private:
  void pick(const Word* row);
  void halve();

  RowLayout row_layout_;
  Limits limits_;
  RowArray keys_;
  std::size_t rows_seen_ = 0;
  std::size_t stride_ = 1;
  std::size_t next_pick_ = 0;
  std::size_t rows_picked_ = 0;
  std::size_t heap_picked_ = 0;
};

}  // namespace pipec::rt
