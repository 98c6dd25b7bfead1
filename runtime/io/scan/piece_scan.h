#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/io/scan/cuts.h"
#include "runtime/io/scan/file_source.h"
#include "runtime/io/scan/folder_columns.h"
#include "runtime/io/scan/survey.h"
#include "runtime/io/text/line_counter.h"
#include "runtime/schedule/node.h"
#include "runtime/schedule/transposer.h"

namespace pipec::rt {

/// How a source reads each of its files.
struct ScanSettings {
  const Type* row_type;
  std::unique_ptr<FileFormat> format;
  std::string encoding;
  bool skips_bad_rows;
  /// The partitions are too few to keep half of the threads busy.
  bool has_spare_threads = false;
};

/// Where the rows of one partition go.
struct ScanOutput {
  const Demand& demand;
  RowSink& rows;
  /// The task that reads, and the node that reviews its guesses. Without them it makes none.
  Task* task = nullptr;
  const Node* node = nullptr;
  /// Takes the skipped rows, one RejectedRow at a time. May be null.
  RowSink* rejects = nullptr;
  std::int64_t skipped = 0;
};

struct RejectedRow {
  String file;
  std::int64_t line;
  String cause;
  String text;
};
const Type* rejected_row_type();

class PieceScan final : public FileScan {
 public:
  PieceScan(const ScanSettings& settings, const SourceFile& file, FilePiece piece, KnownLines& known_lines,
            const KnownCuts& known_cuts, ScanOutput& output);

  /// Gives false if a sink stopped.
  bool run();
  /// Opens the file for the format's work, and explains its failures.
  void with_file(const std::function<void()>& work);

  const FileInfo& file() const override { return file_; }
  std::int64_t begin() const override { return piece_.begin; }
  std::int64_t end() const override { return piece_.end; }
  InputFile& input() override { return *input_; }
  TextFile& text() override;
  const Type* row_type() const override { return settings_.row_type; }
  const Demand& demand() const override { return demand_; }
  const std::vector<bool>& folder_fields() const override { return folders_.supplied(); }
  std::vector<int> match_columns(std::span<const std::string> columns) override;
  bool assume_row_starts_at(std::int64_t line_start) override;
  void note_row_starts_at(std::int64_t lines_end) override;
  bool skips_bad_rows() const override { return settings_.skips_bad_rows; }
  void bad_row(std::int64_t position, std::string_view cause, std::string_view text,
               std::string_view hint) override;
  [[noreturn]] void fail(std::int64_t position, std::string_view cause, std::string_view hint) override;

 private:
  bool push_rows(Batch batch) override;
  bool push_rows(ColumnBatch batch) override;
  [[noreturn]] void fail_in_row(const RowError& error, std::int64_t position) override;

  void report(const CutFinding& finding) const;
  void settle_demand();
  std::int64_t line_at(std::int64_t position);
  /// "in.csv, line 7"
  std::string place_of(std::int64_t position);

  const ScanSettings& settings_;
  const SourceFile& file_;
  FilePiece piece_;
  KnownLines& known_lines_;
  const KnownCuts& known_cuts_;
  std::optional<Cut> guess_;
  ScanOutput& output_;
  FolderColumns folders_;
  Demand demand_;
  std::unique_ptr<InputFile> input_;
  std::optional<TextFile> text_;
  std::optional<LineCounter> lines_;
  std::vector<Word> filled_rows_;
  Transposer transposer_;
  bool rejects_stopped_ = false;
};

}  // namespace pipec::rt
