#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "runtime/io/csv/row_starts.h"
#include "runtime/io/csv/settings.h"
#include "runtime/io/scan/file_source.h"

namespace pipec::rt {

class CsvFormat final : public FileFormat {
 public:
  explicit CsvFormat(CsvSettings settings) : settings_(std::move(settings)) {}

  bool read(FileScan& scan) const override;
  bool row_starts_at(FileScan& scan, std::int64_t line_start) const override;

 private:
  KnownQuoting& known_quoting(const std::string& path) const;

  CsvSettings settings_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, KnownQuoting> quoting_of_file_;
};

}  // namespace pipec::rt
