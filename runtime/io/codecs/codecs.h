// Compression and character encodings. Their libraries are in a module, loaded on first use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

class ByteStream {
 public:
  virtual ~ByteStream() = default;
  /// Gives fewer bytes than were asked for only at the end.
  virtual std::size_t read(char* into, std::size_t size) = 0;
};

enum class Compression : std::uint8_t { kNone, kGzip, kBzip2, kZstd, kLz4 };

Compression compression_of(std::string_view path);
/// ".gz", and empty for kNone.
std::string_view extension_of(Compression compression);

/// `path` is for messages.
struct Codecs {
  /// Reads every member. Damaged or cut-off data is an error.
  std::unique_ptr<ByteStream> (*decompress)(std::unique_ptr<ByteStream> input, Compression compression,
                                            const std::string& path);
  /// From the named encoding to UTF-8.
  std::unique_ptr<ByteStream> (*decode)(std::unique_ptr<ByteStream> input, const std::string& encoding,
                                        const std::string& path);
  /// For kGzip and kZstd.
  std::unique_ptr<OutputFile> (*compress)(std::unique_ptr<OutputFile> output, Compression compression);
};

const Codecs& codecs();

/// The module's one entry point.
extern "C" const Codecs* pipe_codecs();

}  // namespace pipec::rt
