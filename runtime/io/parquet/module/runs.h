// The format's runs of small numbers, which hold levels and dictionary indexes. Each is one number repeated,
// or many packed into bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace pipec::rt::parquet_io {

inline constexpr unsigned kWidestRun = 32;

struct Run {
  std::size_t length = 0;
  const std::uint8_t* packed = nullptr;  // Null if it repeats `value`.
  std::uint32_t value = 0;
};

/// Takes one run from the front of `bytes`.
Run take_run(std::span<const std::uint8_t>& bytes, unsigned width);

/// Appends numbers of `width` bits as runs, or only packed. Both are made up with zeros to a multiple of
/// eight.
void append_runs(std::string& bytes, std::span<const std::uint32_t> numbers, unsigned width);
void append_packed(std::string& bytes, std::span<const std::uint32_t> numbers, unsigned width);

}  // namespace pipec::rt::parquet_io
