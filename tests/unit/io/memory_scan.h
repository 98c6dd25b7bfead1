// Reads a file from memory, with no job around it. The unit tests and the fuzzers share it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/scan/columns.h"
#include "runtime/io/scan/file_source.h"
#include "runtime/io/support.h"
#include "runtime/io/text/text_file.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {

class MemoryFile final : public InputFile {
 public:
  explicit MemoryFile(std::string_view bytes)
      : info{"in.csv", FileInfo::Kind::kFile, std::ssize(bytes)}, bytes_(bytes) {}

  void read_at(std::int64_t offset, char* into, std::size_t size) override {
    bytes_.copy(into, size, offset);
  }
  void check_unchanged() override {}

  const FileInfo info;

 private:
  std::string_view bytes_;
};

/// Logs each row as its text form, and each bad row as "bad: " and its text.
class MemoryScan final : public FileScan {
 public:
  MemoryScan(std::string_view bytes, TextRange piece, const Type* type, Demand demand,
             std::vector<std::string>& log)
      : file_(bytes),
        text_(file_.info, file_, ""),
        piece_(piece),
        type_(type),
        demand_(std::move(demand)),
        no_fields_(type->parts.size()),
        log_(log) {}

  const FileInfo& file() const override { return file_.info; }
  std::int64_t begin() const override { return piece_.begin; }
  std::int64_t end() const override { return piece_.end; }
  InputFile& input() override { return file_; }
  TextFile& text() override { return text_; }
  const Type* row_type() const override { return type_; }
  const Demand& demand() const override { return demand_; }
  const std::vector<bool>& folder_fields() const override { return no_fields_; }
  bool assume_row_starts_at(std::int64_t) override { return false; }
  void note_row_starts_at(std::int64_t) override {}
  bool skips_bad_rows() const override { return demand_.used_leaves.empty(); }

  std::vector<int> match_columns(std::span<const std::string> columns) override {
    return rt::match_columns(type_, columns, file_.info.path);
  }

  void bad_row(std::int64_t, std::string_view, std::string_view text, std::string_view) override {
    log_.push_back("bad: " + std::string(text));
    if (log_.size() > most_rows) throw JobError("too many bad rows");
  }

  [[noreturn]] void fail(std::int64_t, std::string_view cause, std::string_view) override {
    throw JobError(std::string(cause));
  }

  std::size_t most_rows = SIZE_MAX;

 private:
  bool push_rows(Batch batch) override {
    for (std::size_t i = 0; i < batch.count; ++i)
      append_text_form(log_.emplace_back(), type_, batch.rows + i * type_->words);
    return log_.size() < most_rows;
  }

  bool push_rows(ColumnBatch batch) override {
    for (std::size_t i = 0; i < batch.count; ++i) push_rows(Batch{row_of(type_, batch, i).data(), 1});
    return log_.size() < most_rows;
  }

  [[noreturn]] void fail_in_row(const RowError& error, std::int64_t) override { throw error; }

  MemoryFile file_;
  TextFile text_;
  TextRange piece_;
  const Type* type_;
  Demand demand_;
  std::vector<bool> no_fields_;
  std::vector<std::string>& log_;
};

/// The log of reading the pieces between the cuts in turn. An error ends it, as "error: " and the message.
inline std::vector<std::string> read_in_pieces(const FileFormat& format, std::string_view bytes,
                                               const Type* type, std::vector<std::int64_t> cuts = {},
                                               const Demand& demand = {}) {
  std::vector<std::string> log;
  cuts.push_back(std::ssize(bytes));
  std::int64_t begin = 0;
  try {
    for (const std::int64_t end : cuts) {
      MemoryScan scan(bytes, {begin, end}, type, demand, log);
      if (begin < end) format.read(scan);
      begin = end;
    }
  } catch (const JobError& error) {
    log.push_back("error: " + error.message);
  }
  return log;
}

}  // namespace pipec::rt
