#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/io/parquet/module/conversion.h"
#include "runtime/io/parquet/module/runs.h"

namespace pipec::rt::parquet_io {

/// The values of a dictionary page, converted once, and the indexes of the data page being read.
class Dictionary {
 public:
  /// `stored` is as for Conversion::convert.
  Dictionary(const Conversion& conversion, const void* stored, std::size_t count);

  /// `indexes` is padded.
  void start_page(std::span<const std::uint8_t> indexes);
  /// Writes the values of the next indexes.
  void read(std::size_t count, const Target& target);

 private:
  void note_misfits(std::size_t count, std::size_t first, const Target& target) const;

  std::size_t size_;
  std::size_t value_words_;
  std::vector<Word> values_;
  Arena arena_;
  std::vector<Misfit> misfits_;

  std::span<const std::uint8_t> runs_;
  unsigned width_ = 0;
  Run run_;
  std::size_t taken_ = 0;  // Of that run.
};

}  // namespace pipec::rt::parquet_io
