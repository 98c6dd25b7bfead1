#pragma once

#include <memory>
#include <string>
#include <utility>

#include "runtime/io/save/save.h"

namespace pipec::rt {

struct CsvStyle {
  bool header = true;
  std::string separator = ",";
  bool for_spreadsheet = false;
};

class CsvSaveFormat final : public SaveFormat {
 public:
  explicit CsvSaveFormat(CsvStyle style) : style_(std::move(style)) {}

  std::string extension() const override { return ".csv"; }
  std::unique_ptr<PartWriter> open(const Type* row_type, OutputFile& file, bool starts_file) const override;

 private:
  CsvStyle style_;
};

}  // namespace pipec::rt
