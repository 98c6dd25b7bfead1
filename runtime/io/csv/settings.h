#pragma once

#include <cstdint>
#include <string>

#include "runtime/abi/value.h"

namespace pipec::rt {

/// The record of this name in stdlib/files.pipe.
struct CsvOptions {
  std::int64_t header;
  String separator;
  String decimal;
  String date_format;
  String comment;
  String escape;
};

/// What the program says of its CSV files. Zero or empty means that it is found from each file.
struct CsvSettings {
  /// Refuses options that make no sense.
  static CsvSettings from(const CsvOptions& options);

  bool header = true;
  std::string separator;
  char decimal_mark = 0;
  std::string date_format;
  std::string comment;
  bool has_backslashes = false;
};

}  // namespace pipec::rt
