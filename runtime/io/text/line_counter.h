// Lines are counted only when a message or a rejected row needs a number.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/io/text/text_file.h"

namespace pipec::rt {

/// Where earlier counts of a divisible file got to, so that its pieces do not each count from its start.
struct KnownLines {
  std::mutex mutex;
  std::map<std::int64_t, std::int64_t> line_at_position;
};

class LineCounter {
 public:
  LineCounter(TextFile& file, KnownLines& known) : file_(file), known_(known) {}

  /// From 1. Rising positions take linear time in all.
  std::int64_t line_at(std::int64_t position);

 private:
  void restart_before(std::int64_t position);

  TextFile& file_;
  KnownLines& known_;
  std::unique_ptr<ByteStream> stream_;
  std::string buffer_;
  std::int64_t position_ = 0;
  std::int64_t line_ = 1;
  std::int64_t last_noted_ = 0;
  bool after_return_ = false;
};

}  // namespace pipec::rt
