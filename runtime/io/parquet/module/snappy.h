// A Snappy decompressor for processors with AVX-512 VBMI. Pages of numbers compress to elements of a few
// bytes each, and the library must decode one element to find the next. This finds all those in 64 bytes at
// once, and is about three times as fast on such pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace pipec::rt::parquet_io {

bool has_vector_snappy();

/// Takes the size of the result from the front of `compressed`.
std::optional<std::size_t> take_snappy_size(std::span<const std::uint8_t>& compressed);

/// `out` is followed by kReadPadding, which may be overwritten. Gives false if the data is damaged.
bool decompress_snappy(std::span<const std::uint8_t> compressed, std::span<std::uint8_t> out);

}  // namespace pipec::rt::parquet_io
