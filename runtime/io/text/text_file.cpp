#include "runtime/io/text/text_file.h"

#include <strings.h>

#include <algorithm>

#include "runtime/io/text/read_ahead.h"

namespace pipec::rt {
namespace {

using namespace std::string_view_literals;

class FileBytes final : public ByteStream {
 public:
  FileBytes(InputFile& input, std::int64_t begin, std::int64_t end) : input_(input), at_(begin), end_(end) {}

  std::size_t read(char* into, std::size_t size) override {
    size = std::min<std::size_t>(size, end_ - at_);
    if (size > 0) input_.read_at(at_, into, size);
    at_ += static_cast<std::int64_t>(size);
    return size;
  }

 private:
  InputFile& input_;
  std::int64_t at_;
  std::int64_t end_;
};

struct ByteOrderMark {
  std::string_view bytes;
  std::string_view encoding;
};

// The mark of UTF-32LE starts with that of UTF-16LE, so it comes first.
constexpr ByteOrderMark kMarks[] = {{"\xef\xbb\xbf", ""},
                                    {"\xff\xfe\0\0"sv, "UTF-32LE"},
                                    {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                    {"\xff\xfe", "UTF-16LE"},
                                    {"\xfe\xff", "UTF-16BE"}};
constexpr std::size_t kLongestMark = 4;

bool names_utf8(const std::string& encoding) {
  return strcasecmp(encoding.c_str(), "utf-8") == 0 || strcasecmp(encoding.c_str(), "utf8") == 0;
}

std::string read_up_to(ByteStream& stream, std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(stream.read(bytes.data(), size));
  return bytes;
}

}  // namespace

TextFile::TextFile(const FileInfo& file, InputFile& input, std::string encoding, bool has_spare_thread)
    : file_(file),
      input_(input),
      compression_(compression_of(file.path)),
      encoding_(std::move(encoding)),
      has_spare_thread_(has_spare_thread) {
  if (names_utf8(encoding_)) encoding_.clear();
  if (encoding_ == "latin-1") encoding_ = "latin1";  // Python's spelling, which iconv lacks.
  const std::string start = read_up_to(*open_bytes(), kLongestMark);
  for (const ByteOrderMark& mark : kMarks) {
    if (!start.starts_with(mark.bytes)) continue;
    mark_bytes_ = std::ssize(mark.bytes);
    encoding_ = mark.encoding;
    break;
  }
}

TextRange TextFile::whole() const {
  return is_divisible() ? TextRange{mark_bytes_, file_.size} : TextRange{0, INT64_MAX};
}

TextRange TextFile::lines_starting_in(std::int64_t begin, std::int64_t end) {
  if (!is_divisible()) return begin == 0 ? whole() : TextRange{0, 0};
  const std::int64_t first = next_line_start(begin, end);
  if (first >= end && begin > 0) return {0, 0};
  return {first, next_line_start(end, file_.size)};
}

std::string TextFile::head(std::size_t size) {
  if (is_divisible()) size = std::min<std::size_t>(size, file_.size);
  return read_up_to(*open(whole()), size);
}

std::unique_ptr<ByteStream> TextFile::open(TextRange range) {
  if (is_divisible() || range.begin == range.end)
    return std::make_unique<FileBytes>(input_, range.begin, range.end);
  std::unique_ptr<ByteStream> bytes = open_bytes();
  read_up_to(*bytes, mark_bytes_);
  return encoding_.empty() ? std::move(bytes) : codecs().decode(std::move(bytes), encoding_, file_.path);
}

std::unique_ptr<ByteStream> TextFile::open_to_scan(TextRange range) {
  constexpr std::int64_t kLargeFile = 1 << 20;
  if (range.begin < range.end) input_.will_read(range.begin, std::min(range.end, file_.size));
  if (is_divisible() || range.begin == range.end || file_.size < kLargeFile) return open(range);
  return read_ahead(open(range), has_spare_thread_ && input_.is_thread_safe());
}

std::unique_ptr<ByteStream> TextFile::open_bytes() {
  auto bytes = std::make_unique<FileBytes>(input_, 0, file_.size);
  if (compression_ == Compression::kNone) return bytes;
  return codecs().decompress(std::move(bytes), compression_, file_.path);
}

std::int64_t TextFile::next_line_start(std::int64_t offset, std::int64_t limit) {
  if (offset <= mark_bytes_) return mark_bytes_;
  std::size_t probe_bytes = 1 << 10;
  for (std::int64_t at = offset - 1; at + 1 < limit; probe_bytes = std::min(probe_bytes * 4, kSampleBytes)) {
    const std::string probe = read_up_to(*open({at, file_.size}), probe_bytes);
    // The probe's last byte only tells whether a CR stands alone.
    for (std::size_t i = 0; i + 1 < probe.size(); ++i, ++at) {
      if (probe[i] == '\n' || (probe[i] == '\r' && probe[i + 1] != '\n')) return at + 1;
    }
  }
  return limit;
}

}  // namespace pipec::rt
