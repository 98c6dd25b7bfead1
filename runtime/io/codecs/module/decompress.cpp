#include <bzlib.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <zstd.h>

#include <algorithm>
#include <span>

#include "runtime/abi/error.h"
#include "runtime/io/codecs/module/streams.h"

namespace pipec::rt {
namespace {

/// The loop over members, which the four libraries share.
class Decompressor : public ByteStream {
 public:
  Decompressor(std::unique_ptr<ByteStream> input, std::string path, std::string_view format)
      : input_(std::move(input)), path_(std::move(path)), format_(format) {}

  std::size_t read(char* into, std::size_t size) final {
    std::span<char> room(into, size);
    while (!room.empty()) {
      const bool has_input = !input_.bytes.empty() || input_.refill();
      if (!within_member_) {
        if (!has_input) break;
        // Tapes and some archivers pad a file with zeros.
        const std::size_t padding = std::min(input_.bytes.find_first_not_of('\0'), input_.bytes.size());
        if (has_ended_member_) input_.bytes.remove_prefix(padding);
        if (input_.bytes.empty()) continue;
        start_member();
      }
      const std::size_t room_before = room.size();
      within_member_ = step(input_.bytes, room);
      has_ended_member_ |= !within_member_;
      if (within_member_ && !has_input && room.size() == room_before) {
        throw JobError(fmt::format("{} is cut off: its {} data ends too soon", path_, format_));
      }
    }
    return size - room.size();
  }

 protected:
  [[noreturn]] void fail_damaged() const {
    throw JobError(fmt::format("{} is damaged, or is not in {} format", path_, format_));
  }

 private:
  virtual void start_member() {}
  /// Takes from the front of both. Gives false once the member has ended and all of it is written.
  virtual bool step(std::string_view& input, std::span<char>& room) = 0;

  PendingInput input_;
  std::string path_;
  std::string_view format_;
  bool within_member_ = false;
  bool has_ended_member_ = false;
};

/// The C libraries count in 32 bits.
unsigned at_most_a_gibibyte(std::size_t size) {
  return std::min<std::size_t>(size, 1 << 30);
}

class Gzip final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  void start_member() override {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  bool step(std::string_view& input, std::span<char>& room) override {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(room.data());
    state_.avail_out = at_most_a_gibibyte(room.size());
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) fail_damaged();
    input.remove_prefix(input.size() - state_.avail_in);
    room = room.subspan(reinterpret_cast<char*>(state_.next_out) - room.data());
    return state_.block_state != ISAL_BLOCK_FINISH;
  }

  inflate_state state_;
};

class Bzip2 final : public Decompressor {
 public:
  using Decompressor::Decompressor;
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

 private:
  void start_member() override {
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  bool step(std::string_view& input, std::span<char>& room) override {
    state_.next_in = const_cast<char*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = room.data();
    state_.avail_out = at_most_a_gibibyte(room.size());
    const int status = BZ2_bzDecompress(&state_);
    if (status != BZ_OK && status != BZ_STREAM_END) fail_damaged();
    input.remove_prefix(input.size() - state_.avail_in);
    room = room.subspan(state_.next_out - room.data());
    return status == BZ_OK;
  }

  bz_stream state_ = {};
};

class Zstd final : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  void start_member() override {
    // Files made with `zstd --long` need a window above the library's default.
    ZSTD_DCtx_setParameter(state_.get(), ZSTD_d_windowLogMax, 31);
  }

  bool step(std::string_view& input, std::span<char>& room) override {
    ZSTD_inBuffer in = {input.data(), input.size(), 0};
    ZSTD_outBuffer out = {room.data(), room.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(state_.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) fail_damaged();
    input.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return wanted != 0;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Lz4 final : public Decompressor {
 public:
  using Decompressor::Decompressor;
  ~Lz4() override { LZ4F_freeDecompressionContext(state_); }

 private:
  void start_member() override {
    if (state_ == nullptr && LZ4F_isError(LZ4F_createDecompressionContext(&state_, LZ4F_VERSION)) != 0) {
      throw std::bad_alloc();
    }
  }

  bool step(std::string_view& input, std::span<char>& room) override {
    std::size_t taken = input.size();
    std::size_t written = room.size();
    const std::size_t wanted = LZ4F_decompress(state_, room.data(), &written, input.data(), &taken, nullptr);
    if (LZ4F_isError(wanted) != 0) fail_damaged();
    input.remove_prefix(taken);
    room = room.subspan(written);
    return wanted != 0;
  }

  LZ4F_dctx* state_ = nullptr;
};

}  // namespace

std::unique_ptr<ByteStream> make_decompressor(std::unique_ptr<ByteStream> input, Compression compression,
                                              const std::string& path) {
  switch (compression) {
    case Compression::kGzip:
      return std::make_unique<Gzip>(std::move(input), path, "gzip");
    case Compression::kBzip2:
      return std::make_unique<Bzip2>(std::move(input), path, "bzip2");
    case Compression::kZstd:
      return std::make_unique<Zstd>(std::move(input), path, "zstd");
    case Compression::kLz4:
      return std::make_unique<Lz4>(std::move(input), path, "LZ4 frame");
    case Compression::kNone:
      break;
  }
  return input;
}

}  // namespace pipec::rt
