#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "runtime/io/block_copy.h"
#include "runtime/io/codecs/module/streams.h"
#include "runtime/io/support.h"

namespace pipec::rt {
namespace {

class Decoder final : public ByteStream {
 public:
  Decoder(std::unique_ptr<ByteStream> input, std::string encoding, std::string path)
      : input_(std::move(input)), encoding_(std::move(encoding)), path_(std::move(path)) {
    // iconv reads a slash as the start of options, such as dropping what it cannot convert.
    if (!encoding_.contains('/')) converter_ = iconv_open("UTF-8", encoding_.c_str());
    if (converter_ != kClosed) {
      has_table_ = fill_table();
      return;
    }
    fail_with_hint(fmt::format("there is no encoding named `{}`", encoding_),
                   R"(names are like "windows-1252", "iso-8859-1", "shift_jis" and "utf-16le")");
  }
  ~Decoder() override { iconv_close(converter_); }

  std::size_t read(char* into, std::size_t size) override {
    return copy_from_blocks(ready_, into, size, [&] { return convert_more(); });
  }

 private:
  struct Spelling {
    char bytes[3];
    std::uint8_t size;  // Zero for a byte that stands for nothing.
  };

  static constexpr std::size_t kCapacity = 32 << 10;
  static inline const iconv_t kClosed = reinterpret_cast<iconv_t>(-1);  // NOLINT(performance-no-int-to-ptr)

  /// Where each byte is a character by itself, a table of iconv's answers is several times as quick as iconv.
  bool fill_table() {
    bool is_single_byte = true;
    for (std::size_t code = 0; code < table_.size() && is_single_byte; ++code) {
      char byte = static_cast<char>(code);
      char* in = &byte;
      std::size_t left = 1;
      char* out = table_[code].bytes;
      std::size_t room = sizeof table_[code].bytes;
      const bool failed = iconv(converter_, &in, &left, &out, &room) == static_cast<std::size_t>(-1);
      table_[code].size = out - table_[code].bytes;
      is_single_byte = failed ? errno == EILSEQ : table_[code].size > 0;
    }
    iconv(converter_, nullptr, nullptr, nullptr, nullptr);
    return is_single_byte;
  }

  /// These give the end of what they wrote, which is nothing only at the end of the input.
  char* convert_by_table() {
    if (input_.bytes.empty() && !input_.refill()) return converted_;
    char* out = converted_;
    std::size_t taken = 0;
    for (const char byte : input_.bytes.substr(0, kCapacity / sizeof(Spelling))) {
      const Spelling spelling = table_[static_cast<unsigned char>(byte)];
      if (spelling.size == 0) break;
      std::memcpy(out, &spelling, sizeof spelling);
      out += spelling.size;
      ++taken;
    }
    if (taken == 0) fail();
    input_.bytes.remove_prefix(taken);
    return out;
  }

  char* convert_by_iconv() {
    char* out = converted_;
    std::size_t room = kCapacity;
    while (out == converted_) {
      char* in = const_cast<char*>(input_.bytes.data());
      std::size_t left = input_.bytes.size();
      const bool failed =
          left > 0 && iconv(converter_, &in, &left, &out, &room) == static_cast<std::size_t>(-1);
      input_.bytes = {in, left};
      if (out != converted_) break;
      if (failed && errno == EILSEQ) fail();
      if (input_.refill()) continue;
      if (left > 0) fail();
      // Some encodings hold a letter back until they know that no accent follows.
      iconv(converter_, nullptr, nullptr, &out, &room);
      break;
    }
    return out;
  }

  bool convert_more() {
    ready_ = {converted_, has_table_ ? convert_by_table() : convert_by_iconv()};
    line_ += std::ranges::count(ready_, '\n');
    return !ready_.empty();
  }

  [[noreturn]] void fail() const {
    fail_with_hint(fmt::format("{}, line {}: the text is not valid {}", path_, line_, encoding_),
                   "set `encoding` to the file's encoding");
  }

  PendingInput input_;
  std::string encoding_;
  std::string path_;
  iconv_t converter_ = kClosed;
  std::array<Spelling, 256> table_ = {};
  bool has_table_ = false;
  char converted_[kCapacity];
  std::string_view ready_;
  std::int64_t line_ = 1;
};

}  // namespace

std::unique_ptr<ByteStream> make_decoder(std::unique_ptr<ByteStream> input, const std::string& encoding,
                                         const std::string& path) {
  return std::make_unique<Decoder>(std::move(input), encoding, path);
}

}  // namespace pipec::rt
