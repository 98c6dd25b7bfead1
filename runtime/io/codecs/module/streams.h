// The functions behind the Codecs interface.
#pragma once

#include "runtime/io/codecs/codecs.h"

namespace pipec::rt {

std::unique_ptr<ByteStream> make_decompressor(std::unique_ptr<ByteStream> input, Compression compression,
                                              const std::string& path);
std::unique_ptr<ByteStream> make_decoder(std::unique_ptr<ByteStream> input, const std::string& encoding,
                                         const std::string& path);
std::unique_ptr<OutputFile> make_compressor(std::unique_ptr<OutputFile> output, Compression compression);

/// Bytes of another stream, waiting to be converted.
class PendingInput {
 public:
  explicit PendingInput(std::unique_ptr<ByteStream> input) : input_(std::move(input)) {}

  /// Keeps `bytes` and adds to them. Gives false at the end of the stream.
  bool refill() {
    const std::size_t kept = bytes.size();
    std::char_traits<char>::move(storage_.get(), bytes.data(), kept);
    bytes = {storage_.get(), kept + input_->read(storage_.get() + kept, kCapacity - kept)};
    return bytes.size() > kept;
  }

  std::string_view bytes;

 private:
  static constexpr std::size_t kCapacity = 64 << 10;

  std::unique_ptr<ByteStream> input_;
  std::unique_ptr<char[]> storage_ = std::make_unique_for_overwrite<char[]>(kCapacity);
};

}  // namespace pipec::rt
