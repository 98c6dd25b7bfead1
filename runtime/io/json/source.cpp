// `json[T]`. A run of rows is tokenised and decoded in one go. If anything in it is amiss, it is read again
// row by row, so that no bad row can affect its neighbours.
#include "runtime/io/json/source.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/io/json/decoder.h"
#include "runtime/io/json/runs.h"
#include "runtime/io/text/lines.h"

namespace pipec::rt::json {
namespace {

class RunReader {
 public:
  RunReader(FileScan& scan, Framing framing)
      : scan_(scan),
        framing_(framing),
        row_words_(scan.row_type()->words),
        decoder_(plan_decoding(scan.row_type(), scan.demand(), scan.folder_fields()),
                 scan.skips_bad_rows() ? Decoder::Skipped::kChecked : Decoder::Skipped::kUnchecked) {}

  bool read(const Run& run) {
    if (decoder_.open(run.text) && (framing_ == Framing::kLines ? decode_lines(run) : decode_elements(run)))
      return flush();
    clear();
    return visit_rows(run, framing_, [this](const Run& row) { return read_alone(row); }) && flush();
  }

 private:
  Word* add_row(std::int64_t position) {
    const std::size_t used = positions_.size() * row_words_;
    if (used + row_words_ > rows_.size()) rows_.resize(2 * (used + row_words_));
    positions_.push_back(position);
    return rows_.data() + used;
  }

  /// To the tokeniser a line end is just white space, so this checks that all of them lie between rows.
  bool decode_lines(const Run& run) {
    const Document& document = decoder_.document();
    std::int64_t ends_between_rows = 0;
    for (Token token = document.begin;;) {
      std::int64_t ends = 0;
      const char* next = document.at(token);
      for (const char* space = next; space > run.text.data() && is_space(space[-1]); --space) {
        ends +=
            space[-1] == '\n' || (space[-1] == '\r' && (*space != '\n' || space == run.text.end())) ? 1 : 0;
      }
      ends_between_rows += ends;
      if (token == document.end) return ends_between_rows == count_line_ends(run.text);
      if (ends == 0 && token != document.begin) return false;
      token = decoder_.decode(token, add_row(run.position + *token));
      if (token == nullptr) return false;
    }
  }

  bool decode_elements(const Run& run) {
    const Document& document = decoder_.document();
    for (Token token = document.begin;; ++token) {
      token = decoder_.decode(token, add_row(run.position + *token));
      if (token == nullptr || document.first_byte(token) != ',') return token == document.end;
    }
  }

  bool read_alone(const Run& row) {
    Word* out = add_row(row.position);
    if (decoder_.decode_whole(row.text, out)) return true;
    std::fill_n(out, row_words_, 0);
    positions_.pop_back();
    const std::string cause = decoder_.explain();
    const std::string_view hint = decoder_.hint();
    if (!flush()) return false;
    scan_.bad_row(row.position, cause, row.text, hint);
    return true;
  }

  bool flush() {
    const bool wants_more =
        positions_.empty() ||
        scan_.push({rows_.data(), positions_.size()}, [this](std::size_t row) { return positions_[row]; });
    clear();
    return wants_more;
  }

  void clear() {
    std::fill_n(rows_.begin(), positions_.size() * row_words_, 0);
    positions_.clear();
    decoder_.clear();
  }

  FileScan& scan_;
  const Framing framing_;
  const std::size_t row_words_;
  Decoder decoder_;
  std::vector<Word> rows_;  // Zero past the rows in use.
  std::vector<std::int64_t> positions_;
};

/// Whether a row is itself written as an array, so that a `[` does not tell the framing.
bool is_written_as_array(const Type* type) {
  if (type->kind == Kind::kOption) return is_written_as_array(type->parts[0]);
  return type->kind == Kind::kTuple || type->kind == Kind::kList || type->kind == Kind::kSet ||
         type->kind == Kind::kUnit;
}

class JsonFormat : public FileFormat {
 public:
  bool read(FileScan& scan) const override {
    TextFile& text = scan.text();
    const Framing framing = is_written_as_array(scan.row_type()) ? Framing::kLines : framing_of(text);
    RunReader reader(scan, framing);
    const RunVisitor read_run = [&](const Run& run) { return reader.read(run); };
    const TextRange bytes = {scan.begin(), scan.end()};
    if (framing == Framing::kLines) return visit_lines(text, bytes, read_run);
    try {
      return visit_array(text, bytes, index_of(scan.file()), read_run);
    } catch (const BrokenArray& broken) {
      scan.fail(broken.position, broken.cause);
    }
  }

 private:
  ArrayIndex& index_of(const FileInfo& file) const {
    const std::scoped_lock lock(mutex_);
    return indexes_[file.path];
  }

  mutable std::mutex mutex_;
  mutable std::map<std::string, ArrayIndex> indexes_;
};

}  // namespace

std::unique_ptr<FileFormat> make_format() {
  return std::make_unique<JsonFormat>();
}

extern "C" void pipe_read_json(Reference* result, const Type* row_type, const ReadOptions* options,
                               Site site) {
  *result = make_file_rdd("json", row_type, make_format(), *options, site);
}

}  // namespace pipec::rt::json
