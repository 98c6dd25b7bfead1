#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <span>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/io/codecs/module/streams.h"

namespace pipec::rt {
namespace {

/// Feeds its library whole blocks, so that the bytes saved do not depend on how they were handed in.
class Compressor : public OutputFile {
 public:
  explicit Compressor(std::unique_ptr<OutputFile> output) : output_(std::move(output)) {}

  void write(std::string_view bytes) final {
    while (!bytes.empty()) {
      const std::string_view taken = bytes.substr(0, kBlockBytes - block_.size());
      block_ += taken;
      bytes.remove_prefix(taken.size());
      if (block_.size() == kBlockBytes) compress_block(false);
    }
  }

  void close() final {
    compress_block(true);
    output_->close();
  }

 private:
  static constexpr std::size_t kBlockBytes = 128 << 10;

  /// Takes from the front of both. Gives true while there is more to write.
  virtual bool step(std::string_view& input, std::span<char>& room, bool is_last) = 0;

  void compress_block(bool is_last) {
    std::string_view input = block_;
    for (bool more = true; more;) {
      std::span<char> room = compressed_;
      more = step(input, room, is_last);
      output_->write({compressed_.data(), room.data()});
    }
    block_.clear();
  }

  std::unique_ptr<OutputFile> output_;
  std::string block_;
  std::vector<char> compressed_ = std::vector<char>(kBlockBytes);
};

class Gzip final : public Compressor {
 public:
  explicit Gzip(std::unique_ptr<OutputFile> output) : Compressor(std::move(output)) {
    isal_deflate_init(&state_);
    state_.gzip_flag = IGZIP_GZIP;
    state_.level = 2;
    state_.level_buf = tables_.data();
    state_.level_buf_size = tables_.size();
  }

 private:
  bool step(std::string_view& input, std::span<char>& room, bool is_last) override {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(room.data());
    state_.avail_out = room.size();
    state_.end_of_stream = is_last ? 1 : 0;
    if (isal_deflate(&state_) != COMP_OK) throw JobError("gzip compression failed");
    input = input.substr(input.size() - state_.avail_in);
    room = room.last(state_.avail_out);
    return is_last ? state_.internal_state.state != ZSTATE_END : !input.empty();
  }

  isal_zstream state_ = {};
  std::vector<std::uint8_t> tables_ = std::vector<std::uint8_t>(ISAL_DEF_LVL2_DEFAULT);
};

class Zstd final : public Compressor {
 public:
  explicit Zstd(std::unique_ptr<OutputFile> output) : Compressor(std::move(output)) {
    ZSTD_CCtx_setParameter(state_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(state_.get(), ZSTD_c_checksumFlag, 1);
  }

 private:
  bool step(std::string_view& input, std::span<char>& room, bool is_last) override {
    ZSTD_inBuffer in = {input.data(), input.size(), 0};
    ZSTD_outBuffer out = {room.data(), room.size(), 0};
    const std::size_t left =
        ZSTD_compressStream2(state_.get(), &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0)
      throw JobError(std::string("zstd compression failed: ") + ZSTD_getErrorName(left));
    input.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return is_last ? left != 0 : !input.empty();
  }

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<OutputFile> make_compressor(std::unique_ptr<OutputFile> output, Compression compression) {
  if (compression == Compression::kGzip) return std::make_unique<Gzip>(std::move(output));
  return std::make_unique<Zstd>(std::move(output));
}

}  // namespace pipec::rt
