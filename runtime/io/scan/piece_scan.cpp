#include "runtime/io/scan/piece_scan.h"

#include <fmt/format.h>

#include "runtime/cluster/wire.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/io/text/text_window.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {

const Type* rejected_row_type() {
  const Type* text = Type::of(Kind::kString);
  return Type::record("Rejected", {"file", "line", "cause", "text"},
                      {text, Type::of(Kind::kInt), text, text});
}

PieceScan::PieceScan(const ScanSettings& settings, const SourceFile& file, FilePiece piece,
                     KnownLines& known_lines, const KnownCuts& known_cuts, ScanOutput& output)
    : settings_(settings),
      file_(file),
      piece_(piece),
      known_lines_(known_lines),
      known_cuts_(known_cuts),
      output_(output),
      folders_(settings.row_type, file),
      transposer_(settings.row_type, output.demand) {
  settle_demand();
}

bool PieceScan::run() {
  if (folders_.fail_a_condition(output_.demand)) return true;
  bool wants_more = false;
  with_file([&] { wants_more = settings_.format->read(*this); });
  if (wants_more) count_input_bytes(piece_.end - piece_.begin);
  return wants_more && !rejects_stopped_;
}

void PieceScan::with_file(const std::function<void()>& work) {
  input_ = open_source_file(file_);
  input_->check_unchanged();
  try {
    work();
    input_->check_unchanged();
  } catch (const RowTooLong& row) {
    fail(row.position, fmt::format("the row is longer than the limit of {} MiB", kMaxRowBytes >> 20),
         "check that the file is text, with line ends, and that no quote is left open");
  } catch (const JobError&) {
    // What looks like bad input may be a file that was changed under the reader.
    input_->check_unchanged();
    throw;
  }
}

TextFile& PieceScan::text() {
  if (!text_) text_.emplace(file_, *input_, settings_.encoding, settings_.has_spare_threads);
  return *text_;
}

std::vector<int> PieceScan::match_columns(std::span<const std::string> columns) {
  if (!folders_.empty()) {
    folders_.give_way_to(find_columns(row_type(), columns));
    settle_demand();
  }
  return rt::match_columns(row_type(), columns, file_.path, folders_.supplied());
}

bool PieceScan::assume_row_starts_at(std::int64_t line_start) {
  const Cut cut = {piece_.file, line_start};
  if (known_cuts_.starts_row(cut)) return true;
  if (output_.task == nullptr || output_.task->guesses == Task::Guesses::kForbidden ||
      !known_cuts_.may_guess_in(cut.file))
    return false;
  guess_ = cut;
  report({.guess = guess_});
  return true;
}

void PieceScan::note_row_starts_at(std::int64_t lines_end) {
  report({guess_, Cut{piece_.file, lines_end}});
}

void PieceScan::report(const CutFinding& finding) const {
  if (output_.task != nullptr)
    output_.task->report_finding(*output_.node, WireWriter().plain(finding).take());
}

void PieceScan::bad_row(std::int64_t position, std::string_view cause, std::string_view text,
                        std::string_view hint) {
  if (!settings_.skips_bad_rows) {
    JobError error(fmt::format("{}: {}", place_of(position), cause));
    if (!text.empty()) error.notes.push_back("note: the row is " + quote_excerpt(text));
    if (!hint.empty()) error.notes.push_back(fmt::format("hint: {}", hint));
    error.notes.emplace_back(R"(hint: `onError = "skip"` drops bad rows)");
    throw error;
  }
  ++output_.skipped;
  if (output_.rejects == nullptr || rejects_stopped_) return;
  const std::string padded = fmt::format("{}{}{}{:{}}", file_.path, cause, text, "", kReadPadding);
  const char* texts = padded.data();
  const RejectedRow row = {String::borrow(texts, file_.path.size()), line_at(position),
                           String::borrow(texts + file_.path.size(), cause.size()),
                           String::borrow(texts + file_.path.size() + cause.size(), text.size())};
  rejects_stopped_ = !output_.rejects->push({reinterpret_cast<const Word*>(&row), 1});
}

void PieceScan::fail(std::int64_t position, std::string_view cause, std::string_view hint) {
  fail_with_hint(fmt::format("{}: {}", place_of(position), cause), hint);
}

bool PieceScan::push_rows(Batch batch) {
  if (batch.count == 0 || rejects_stopped_) return !rejects_stopped_;
  if (folders_.empty()) return output_.rows.push(batch);
  filled_rows_.assign(batch.rows, batch.rows + batch.count * row_type()->words);
  folders_.fill(filled_rows_.data(), batch.count);
  return output_.rows.push({filled_rows_.data(), batch.count});
}

bool PieceScan::push_rows(ColumnBatch batch) {
  if (batch.count == 0 || rejects_stopped_) return !rejects_stopped_;
  if (!folders_.empty()) batch = folders_.filled(batch);
  return output_.rows.takes_columns() ? output_.rows.push_columns(batch)
                                      : transposer_.push_as_rows(batch, output_.rows);
}

void PieceScan::fail_in_row(const RowError& error, std::int64_t position) {
  JobError located = static_cast<const JobError&>(error);
  located.notes.push_back("note: the row came from " + place_of(position));
  throw located;
}

void PieceScan::settle_demand() {
  demand_ = folders_.rest_of(settings_.skips_bad_rows ? Demand() : output_.demand);
}

std::int64_t PieceScan::line_at(std::int64_t position) {
  if (settings_.format->layout() == FileFormat::Layout::kBinary) return position + 1;
  if (!lines_) lines_.emplace(text(), known_lines_);
  return lines_->line_at(position);
}

std::string PieceScan::place_of(std::int64_t position) {
  if (position == kWholeFile) return file_.path;
  const bool counts_rows = settings_.format->layout() == FileFormat::Layout::kBinary;
  return fmt::format("{}, {} {}", file_.path, counts_rows ? "row" : "line", line_at(position));
}

}  // namespace pipec::rt
