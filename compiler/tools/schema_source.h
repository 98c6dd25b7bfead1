#pragma once

#include <string>

namespace pipec {

/// The records that fit a CSV, JSON or Parquet file, below a comment with the call that reads it. Throws
/// rt::JobError if the file cannot be read.
std::string schema_source(const std::string& path);

}  // namespace pipec
