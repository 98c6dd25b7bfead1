// textFile and wholeTextFiles.
#include <fmt/format.h>

#include "runtime/io/scan/file_source.h"
#include "runtime/io/text/borrow.h"
#include "runtime/io/text/lines.h"
#include "runtime/io/text/text_window.h"
#include "runtime/values/strings.h"

namespace pipec::rt {
namespace {

/// The longest text that a line must hold to be wanted, or else nothing.
std::string_view required_literal(const Demand& demand) {
  std::string_view longest;
  for (const Demand::Condition& condition : demand.conditions) {
    if (condition.comparison != Comparison::kContains && condition.comparison != Comparison::kEqual) continue;
    const std::string_view literal = as_string(condition.operand).view();
    if (literal.size() > longest.size() && literal.find_first_of("\r\n") == std::string_view::npos) {
      longest = literal;
    }
  }
  return longest;
}

class LinesFormat final : public FileFormat {
 public:
  bool read(FileScan& scan) const override {
    TextWindow window(scan.text(), scan.text().lines_starting_in(scan.begin(), scan.end()));
    std::string_view literal = required_literal(scan.demand());
    std::string_view lines[kBatchRows];
    String rows[kBatchRows];
    const auto position_of = [&](std::size_t row) { return window.position_of(lines[row].data()); };

    for (std::string_view text; !(text = window.next_lines()).empty();) {
      const std::size_t block_bytes = text.size();
      std::size_t kept_bytes = 0;
      while (!text.empty()) {
        const std::size_t count = literal.empty() ? cut_lines(text, lines, kBatchRows)
                                                  : cut_lines_containing(literal, text, lines, kBatchRows);
        for (std::size_t i = 0; i < count; ++i) {
          rows[i] = borrow_any_length(lines[i].data(), lines[i].size());
          kept_bytes += lines[i].size();
        }
        if (!scan.push({reinterpret_cast<const Word*>(rows), count}, position_of)) return false;
      }
      // Searching first pays only while it spares most lines.
      if (kept_bytes > block_bytes / 2) literal = {};
    }
    return true;
  }
};

class WholeFilesFormat final : public FileFormat {
 public:
  Layout layout() const override { return Layout::kWholeText; }

  bool read(FileScan& scan) const override {
    const std::string& path = scan.file().path;
    const std::string padded_path = path + std::string(kReadPadding, '\0');
    String row[2] = {String::borrow(padded_path.data(), path.size()), {}};
    std::string content;
    if (scan.demand().uses(1)) {
      const std::size_t size = read_content(scan, content);
      row[1] = String::borrow(content.data(), size);
    }
    return scan.push({reinterpret_cast<const Word*>(row), 1},
                     [](std::size_t) { return FileScan::kWholeFile; });
  }

 private:
  static constexpr std::size_t kMaxBytes = std::size_t{2} << 30;

  /// Leaves padding after the content, whose size it gives.
  static std::size_t read_content(FileScan& scan, std::string& content) {
    const auto refuse = [&] {
      scan.fail(FileScan::kWholeFile,
                fmt::format("the content is over {} GiB, which is the limit for one row", kMaxBytes >> 30),
                "`textFile` reads a file of any size, line by line");
    };
    if (static_cast<std::size_t>(scan.file().size) > kMaxBytes) refuse();
    const std::unique_ptr<ByteStream> stream = scan.text().open_to_scan(scan.text().whole());
    std::size_t size = 0;
    for (std::size_t room = scan.file().size + 1;; room = std::min(2 * room, kMaxBytes + 1)) {
      content.resize(room + kReadPadding);
      size += stream->read(content.data() + size, room - size);
      if (size < room) return size;
      if (size > kMaxBytes) refuse();
    }
  }
};

}  // namespace

extern "C" void pipe_read_lines(Reference* result, const ReadOptions* options, Site site) {
  *result =
      make_file_rdd("textFile", Type::of(Kind::kString), std::make_unique<LinesFormat>(), *options, site);
}

extern "C" void pipe_read_whole_files(Reference* result, const ReadOptions* options, Site site) {
  const Type* text = Type::of(Kind::kString);
  *result = make_file_rdd("wholeTextFiles", Type::of(Kind::kTuple, {text, text}),
                          std::make_unique<WholeFilesFormat>(), *options, site);
}

}  // namespace pipec::rt
