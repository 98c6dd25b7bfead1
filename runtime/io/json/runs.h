// Cutting a JSON file into runs of whole rows that are small enough to stay in cache with their tokens.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/io/json/nesting.h"
#include "runtime/io/text/text_file.h"

namespace pipec::rt::json {

enum class Framing : std::uint8_t { kLines, kArray };

/// A file is an array if it starts with `[`.
Framing framing_of(TextFile& file);

/// Lines, or elements parted by commas, without what ends the last. A line end and kReadPadding follow it.
struct Run {
  std::string_view text;
  std::int64_t position;
};

/// A copy of the text, with a line end and padding after it.
std::string_view terminated(std::string_view text, std::string& storage);

/// Gives false to stop, and then so does the function that calls it.
using RunVisitor = std::function<bool(const Run&)>;

/// Visits the lines that start within these bytes.
bool visit_lines(TextFile& file, TextRange bytes, const RunVisitor& visit);

/// Calls `visit` for each line that is not blank, or each element. The padding is not kept.
bool visit_rows(const Run& run, Framing framing, const RunVisitor& visit);

/// The Nesting at offsets of an array file. Finding it takes one pass from the start, several times as fast
/// as decoding, which the readers of the file's pieces share.
class ArrayIndex {
 public:
  Nesting at(TextFile& file, std::int64_t offset);

 private:
  std::mutex mutex_;
  std::map<std::int64_t, Nesting> known_;
};

/// A fault that no policy for bad rows can pass over.
struct BrokenArray {
  std::int64_t position;
  const char* cause;
};

/// Visits the elements whose `[` or `,` lies within these bytes. Throws BrokenArray.
bool visit_array(TextFile& file, TextRange bytes, ArrayIndex& index, const RunVisitor& visit);

}  // namespace pipec::rt::json
