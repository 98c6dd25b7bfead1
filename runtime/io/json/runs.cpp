#include "runtime/io/json/runs.h"

#include <algorithm>

#include "runtime/abi/value.h"
#include "runtime/io/json/tokens.h"
#include "runtime/io/text/lines.h"
#include "runtime/io/text/text_window.h"

namespace pipec::rt::json {
namespace {

constexpr std::size_t kRunBytes = 32 << 10;
constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kSpaces = " \t\r\n";

constexpr const char* kMoreAfterArray = "more follows the array that the file starts with";

bool is_blank(std::string_view text) {
  return text.find_first_not_of(kSpaces) == kNowhere;
}

class ArrayCutter {
 public:
  ArrayCutter(TextFile& file, TextRange range, Nesting nesting) : window_(file, range), nesting_(nesting) {}

  bool visit_until(std::int64_t end, const RunVisitor& visit) {
    // A piece that starts after the array's `]` has nothing to read. If more follows, the piece before says
    // so.
    char separator = 0;
    while (separator == 0) {
      if (position() >= end || (window_.text().empty() && !window_.refill())) return true;
      const std::size_t found = nesting_.pass_separator(window_.text());
      if (found != kNowhere) separator = window_.text()[found];
      window_.consume(found == kNowhere ? window_.text().size() : found + 1);
    }
    while ((separator == '[' || separator == ',') && position() <= end) {
      const std::size_t size = measure_run(std::min<std::int64_t>(kRunBytes, end - position()));
      const Run run = {terminated(window_.text().substr(0, size), storage_), position()};
      const bool is_first = separator == '[';
      separator = window_.text()[size];
      const bool is_empty_array = is_first && separator == ']' && is_blank(run.text);
      if (!is_empty_array && !visit(run)) return false;
      window_.consume(size + 1);
      if (separator == '}') throw BrokenArray{position() - 1, "the array is closed by `}`"};
      if (separator == ']') expect_end();
    }
    return true;
  }

 private:
  std::int64_t position() const { return window_.position_of(window_.text().data()); }

  /// The offset of the first separator at or after `least`, or of the array's end.
  std::size_t measure_run(std::size_t least) {
    while (window_.text().size() < least && window_.refill()) {
    }
    const std::string_view head = window_.text().substr(0, least);
    const Nesting start = nesting_;
    nesting_.pass(head);
    std::size_t size = head.size();
    if (nesting_.depth <= 0) {
      nesting_ = start;
      for (size = 0;; ++size) {
        size += nesting_.pass_separator(head.substr(size));
        if (nesting_.depth == 0) return size;
      }
    }
    while (true) {
      if (const std::size_t found = nesting_.pass_separator(window_.text().substr(size)); found != kNowhere)
        return size + found;
      size = window_.text().size();
      if (!window_.refill())
        throw BrokenArray{position() + std::ssize(window_.text()),
                          "the file ends before its array is closed"};
    }
  }

  void expect_end() {
    do {
      const std::size_t more = window_.text().find_first_not_of(kSpaces);
      if (more != kNowhere) throw BrokenArray{position() + static_cast<std::int64_t>(more), kMoreAfterArray};
      window_.consume(window_.text().size());
    } while (window_.refill());
  }

  TextWindow window_;
  Nesting nesting_;
  std::string storage_;
};

}  // namespace

std::string_view terminated(std::string_view text, std::string& storage) {
  storage.assign(text).append(1 + kReadPadding, '\n');
  return {storage.data(), text.size()};
}

Framing framing_of(TextFile& file) {
  for (std::size_t size = 64;; size *= 16) {
    const std::string head = file.head(size);
    const std::size_t first = head.find_first_not_of(kSpaces);
    if (first != kNowhere) return head[first] == '[' ? Framing::kArray : Framing::kLines;
    if (head.size() < size || size > kSampleBytes) return Framing::kLines;
  }
}

bool visit_lines(TextFile& file, TextRange bytes, const RunVisitor& visit) {
  TextWindow window(file, file.lines_starting_in(bytes.begin, bytes.end));
  std::string storage;
  for (std::string_view lines; !(lines = window.next_lines()).empty();) {
    while (!lines.empty()) {
      const std::int64_t position = window.position_of(lines.data());
      // What would be left for a short run goes into this one.
      const std::size_t least = lines.size() < kRunBytes * 3 / 2 ? lines.size() - 1 : kRunBytes;
      const std::size_t size = std::ranges::find_if(lines.substr(least), is_line_end) - lines.begin();
      const std::string_view text = size == lines.size() ? terminated(lines, storage) : lines.substr(0, size);
      if (!visit({text, position})) return false;
      lines.remove_prefix(std::min(size + 1, lines.size()));
    }
  }
  return true;
}

bool visit_rows(const Run& run, Framing framing, const RunVisitor& visit) {
  const auto visit_row = [&](std::string_view row) {
    return visit({row, run.position + (row.data() - run.text.data())});
  };
  std::string_view rest = run.text;
  if (framing == Framing::kLines) {
    for (std::string_view line; cut_lines(rest, &line, 1) == 1;) {
      if (!is_blank(line) && !visit_row(line)) return false;
    }
    return true;
  }
  for (Nesting nesting = {.depth = 1};;) {
    while (!rest.empty() && is_space(rest.front())) rest.remove_prefix(1);
    const std::size_t size = nesting.pass_separator(rest);
    if (!visit_row(rest.substr(0, size))) return false;
    if (size == kNowhere) return true;
    if (nesting.depth == 0)
      throw BrokenArray{run.position + (&rest[size] - run.text.data()), kMoreAfterArray};
    rest.remove_prefix(size + 1);
  }
}

Nesting ArrayIndex::at(TextFile& file, std::int64_t offset) {
  const std::scoped_lock lock(mutex_);
  known_.emplace(file.whole().begin, Nesting());
  auto [from, nesting] = *std::prev(known_.upper_bound(offset));
  if (from == offset) return nesting;
  for (TextWindow window(file, {from, offset}); window.refill(); window.consume(window.text().size())) {
    nesting.pass(window.text());
  }
  return known_[offset] = nesting;
}

bool visit_array(TextFile& file, TextRange bytes, ArrayIndex& index, const RunVisitor& visit) {
  const TextRange whole = file.whole();
  if (!file.is_divisible())
    return bytes.begin > 0 || ArrayCutter(file, whole, {}).visit_until(whole.end, visit);
  const std::int64_t begin = std::max(bytes.begin, whole.begin);
  return ArrayCutter(file, {begin, whole.end}, index.at(file, begin)).visit_until(bytes.end, visit);
}

}  // namespace pipec::rt::json
