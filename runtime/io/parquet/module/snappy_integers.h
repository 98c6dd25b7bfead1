// A Snappy compressor for pages of 64-bit integers that differ from their neighbours only in their low bytes,
// as keys, counts and times do. The library searches a hash table for what is here known to lie eight bytes
// back.
#pragma once

#include <cstddef>
#include <string_view>

namespace pipec::rt::parquet_io {

/// Judges by the first values.
bool differ_in_low_bytes(std::string_view integers);

/// The page ends in so many integers, and at least one. `out` has the room that the library would need. Gives
/// the size.
std::size_t compress_snappy_integers(std::string_view page, std::size_t count, char* out);

}  // namespace pipec::rt::parquet_io
