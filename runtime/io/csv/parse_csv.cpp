// parseCsv.
#include <algorithm>

#include "runtime/io/csv/cell_reader.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// Kept by each thread, so that a line costs no allocation.
class LineParser {
 public:
  /// Leaves owned parts in `row` even if it fails.
  bool parse(const Type* type, std::string_view line, Word* row) {
    unquoter_.clear();
    if (tokenizer_.next(line, true) != Tokenizer::Outcome::kRow || !line.empty()) return false;
    const CsvRow& found = tokenizer_.row();
    if (found.has_stray_text || found.fields.size() != type->parts.size()) return false;
    for (std::size_t field = 0; field < found.fields.size(); ++field) {
      if (!read(type->parts[field], found.fields[field], row + type->offsets[field])) return false;
    }
    return true;
  }

 private:
  bool read(const Type* type, std::string_view cell, Word* value) {
    if (payload_of(type)->kind != Kind::kString) return cells_.read(type, cell, value) == Reading::kRead;
    if (type->kind == Kind::kOption) *value++ = cell.empty() ? 0 : 1;
    *reinterpret_cast<String*>(value) = make_string(cell);
    return true;
  }

  Dialect dialect_;
  Unquoter unquoter_;
  Tokenizer tokenizer_{dialect_, unquoter_};
  Conventions conventions_{dialect_, {}, Conventions::kUnknownMark};
  CellReader cells_{conventions_, ""};
};

}  // namespace

extern "C" void pipe_parse_csv(Word* result, const Type* type, const String* line) {
  thread_local const std::unique_ptr<LineParser> parser = std::make_unique<LineParser>();
  Word* const row = result + 1;
  std::fill_n(row, type->words, 0);
  result[0] = parser->parse(type, line->view(), row) ? 1 : 0;
  if (result[0] != 0) return;
  release(type, row);
  std::fill_n(row, type->words, 0);
}

}  // namespace pipec::rt
