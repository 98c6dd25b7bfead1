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
  /// See row_starts.h for what may be guessed.
  CsvFormat(CsvSettings settings, bool may_guess) : settings_(std::move(settings)), may_guess_(may_guess) {}

  bool read(FileScan& scan) const override;

 private:
  KnownQuoting& known_quoting(const std::string& path) const;

  CsvSettings settings_;
  bool may_guess_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, KnownQuoting> quoting_of_file_;
};

}  // namespace pipec::rt
