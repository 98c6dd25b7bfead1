#include "runtime/io/csv/row_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

/// An index that yields fewer rows than this was not worth building.
constexpr std::size_t kWorthwhileRows = 16;

std::vector<Kind> kinds_of_columns(const Type* row_type, const std::vector<int>& column_of_field,
                                   std::size_t width) {
  std::vector<Kind> kinds(width, Kind::kUnit);
  for (std::size_t field = 0; field < column_of_field.size(); ++field) {
    if (column_of_field[field] != kNoColumn)
      kinds[column_of_field[field]] = payload_of(row_type->parts[field])->kind;
  }
  return kinds;
}

template <bool (*Parse)(std::string_view, std::int64_t&)>
RowSet convert_each(const Cells cells, Word* out, std::size_t stride) {
  RowSet left;
  for (std::size_t row = 0; row < cells.count; ++row, out += stride) {
    if (!Parse(cells[row], *reinterpret_cast<std::int64_t*>(out))) left.add(row);
  }
  return left;
}

bool parse_nothing(std::string_view, std::int64_t&) {
  return false;
}

/// True or false, in any letter case.
bool parse_padded_bool(std::string_view cell, std::int64_t& value) {
  const std::size_t size = std::min<std::size_t>(cell.size(), 7);
  const Word letters = (load_word(cell.data()) | 0x20 * digits::kEachByte) & low_bits(8 * size);
  value = letters == load_word("true\0\0\0") ? 1 : 0;
  return value + (letters == load_word("false\0\0") ? 1 : 0) != 0;
}

}  // namespace

RowReader::RowReader(FileScan& scan, const CsvLayout& layout, const CsvSettings& settings,
                     const std::vector<int>& column_of_field)
    : scan_(scan),
      layout_(layout),
      settings_(settings),
      width_(layout.columns.size()),
      row_words_(scan.row_type()->words),
      width_of_spaces_(width_),
      conventions_(layout.dialect, layout.sample(kinds_of_columns(scan.row_type(), column_of_field, width_)),
                   settings.decimal_mark),
      cells_(conventions_, settings.date_format),
      tokenizer_(layout.dialect, unquoter_),
      index_(layout.dialect, width_) {
  const Type* row_type = scan.row_type();
  std::size_t leaf = 0;
  for (std::size_t field = 0; field < column_of_field.size(); ++field) {
    const Type* type = row_type->parts[field];
    const bool is_used = scan.demand().uses(leaf) || scan.demand().uses(leaf + type->leaves.size() - 1);
    leaf += type->leaves.size();
    if (column_of_field[field] == kNoColumn) continue;
    if (width_ == 1 && payload_of(type)->kind != Kind::kString) width_of_spaces_ = 0;
    if (is_used)
      bindings_.push_back({static_cast<std::size_t>(column_of_field[field]), type,
                           static_cast<std::size_t>(row_type->offsets[field])});
  }
}

RowReader::End RowReader::read_all(TextWindow& window) {
  std::size_t irregular_run = 1;
  while (!window.text().empty() || !window.at_end()) {
    index_.build(window.text());
    if (index_.rows() > 0 && !read_indexed(window)) return End::kSinkStopped;
    if (!index_.stopped_at_irregular_row() && (index_.rows() > 0 || window.refill())) continue;
    // Where irregular rows are many, more and more are read singly before the index is tried again.
    irregular_run = index_.rows() >= kWorthwhileRows ? 1 : std::min(2 * irregular_run, kBatchRows);
    if (const End end = read_singly(window, irregular_run); end != End::kDone) return end;
  }
  return End::kDone;
}

RowReader::End RowReader::read_one(TextWindow& window) {
  return read_singly(window, 1);
}

bool RowReader::read_indexed(TextWindow& window) {
  unquoter_.clear();
  if (rows_.size() < index_.rows() * row_words_) rows_.resize(index_.rows() * row_words_);
  RowSet unread;
  for (const Binding& binding : bindings_) convert_column(binding, unread);

  std::size_t pushed = 0;
  const auto push_before = [&](std::size_t end) {
    const std::size_t first = std::exchange(pushed, end + 1);
    return scan_.push({rows_.data() + first * row_words_, end - first},
                      [&](std::size_t row) { return window.position_of(index_.row_start(first + row)); });
  };
  const auto reject_row = [&](std::size_t row) {
    if (!push_before(row)) return false;
    std::string_view text(index_.row_start(row), index_.row_start(row + 1));
    tokenizer_.next(text, true);
    return take_row(window.position_of(index_.row_start(row))) && push_pending();
  };
  const bool wants_more = unread.all_of(reject_row) && push_before(index_.rows());
  window.consume(index_.row_start(index_.rows()) - index_.row_start(0));
  return wants_more;
}

void RowReader::convert_column(const Binding& binding, RowSet& unread) {
  const Cells cells = index_.column(binding.column);
  Word* const out = rows_.data() + binding.offset;
  if (binding.type->kind == Kind::kOption) {
    for (std::size_t row = 0; row < cells.count; ++row) out[row * row_words_] = cells[row].empty() ? 0 : 1;
  }
  convert_quickly(binding, cells).all_of([&](std::size_t row) {
    const std::string_view cell =
        index_.has_doubled_quotes(cells[row]) ? unquoter_.undouble(cells[row]) : cells[row];
    if (cells_.read(binding.type, cell, out + row * row_words_) != Reading::kRead) unread.add(row);
    return true;
  });
}

/// Gives the rows that are left for the CellReader.
RowSet RowReader::convert_quickly(const Binding& binding, const Cells& cells) {
  Word* const out = rows_.data() + binding.offset + (binding.type->kind == Kind::kOption ? 1 : 0);
  const Kind kind = payload_of(binding.type)->kind;
  if (kind == Kind::kInt) return convert_ints(cells, out, row_words_);
  if (kind == Kind::kFloat) {
    return convert_floats(cells, conventions_.decimal_mark() == ',' ? ',' : '.', conventions_.doubts_points(),
                          out, row_words_);
  }
  if (kind == Kind::kBool) return convert_each<parse_padded_bool>(cells, out, row_words_);
  if (kind != Kind::kString) {
    if (!settings_.date_format.empty()) return convert_each<parse_nothing>(cells, out, row_words_);
    return kind == Kind::kDate ? convert_each<parse_iso_date>(cells, out, row_words_)
                               : convert_each<parse_iso_timestamp>(cells, out, row_words_);
  }
  convert_strings(cells, out, row_words_);
  RowSet left;
  for (std::size_t row = 0; index_.any_doubled_quotes() && row < cells.count; ++row) {
    if (index_.has_doubled_quotes(cells[row])) left.add(row);
  }
  return left;
}

RowReader::End RowReader::read_singly(TextWindow& window, std::size_t count) {
  unquoter_.clear();
  End end = End::kDone;
  while (count > 0 && end == End::kDone && (!window.text().empty() || !window.at_end())) {
    std::string_view text = window.text();
    const Tokenizer::Outcome outcome = tokenizer_.next(text, window.at_end());
    if (outcome == Tokenizer::Outcome::kUnclosedQuote) {
      end = End::kWithinQuotes;
    } else if (outcome == Tokenizer::Outcome::kNeedsMore) {
      // The pending rows borrow from the window.
      if (!push_pending()) return End::kSinkStopped;
      unquoter_.clear();
      window.refill();
    } else {
      if (!take_row(window.position_of(window.text().data()))) return End::kSinkStopped;
      window.consume(window.text().size() - text.size());
      --count;
    }
  }
  return push_pending() ? end : End::kSinkStopped;
}

bool RowReader::take_row(std::int64_t position) {
  const CsvRow& row = tokenizer_.row();
  if (row.is_blank(width_of_spaces_)) return true;
  if (const std::size_t valid = valid_utf8_prefix(row.text); valid < row.text.size()) {
    if (!push_pending()) return false;
    scan_.fail(position + static_cast<std::int64_t>(valid),
               fmt::format("{}: {}", kNotUtf8, quote_excerpt(row.text)), kEncodingHint);
  }
  if (row.has_stray_text) return reject(position, "text follows a closing quote", quote_hint(row.text));
  if (row.width != width_) {
    return reject(
        position,
        fmt::format("the row has {} field{}, but the {} has {}", row.width, row.width == 1 ? "" : "s",
                    settings_.header ? "header" : "first row", width_),
        row.width > width_
            ? fmt::format("a field that holds {} needs quotes, unless `separator` should be another",
                          quote_for_message(layout_.dialect.separator))
        : row.text.starts_with('#') ? R"(`comment = "#"` passes over such lines)"
                                    : "");
  }

  const std::size_t start = pending_positions_.size() * row_words_;
  if (pending_rows_.size() < start + row_words_) pending_rows_.resize(start + row_words_);
  for (const Binding& binding : bindings_) {
    const Reading reading =
        cells_.read(binding.type, row.fields[binding.column], &pending_rows_[start + binding.offset]);
    if (reading != Reading::kRead) return reject_cell(position, binding, reading);
  }
  pending_positions_.push_back(position);
  return true;
}

bool RowReader::reject(std::int64_t position, std::string_view cause, std::string_view hint) {
  if (!push_pending()) return false;
  scan_.bad_row(position, cause, tokenizer_.row().text, hint);
  return true;
}

bool RowReader::reject_cell(std::int64_t position, const Binding& binding, Reading reading) {
  const std::string_view cell = tokenizer_.row().fields[binding.column];
  std::string column = fmt::format("column {}", binding.column + 1);
  if (settings_.header) column += fmt::format(" ({})", quote_excerpt(layout_.columns[binding.column]));
  if (reading != Reading::kUnfit) {
    if (!push_pending()) return false;
    scan_.fail(
        position,
        fmt::format("{} holds {}, which can be read in more than one way", column, quote_excerpt(cell)),
        reading == Reading::kAmbiguousNumber
            ? R"(say which mark is decimal: `decimal = ","` or `decimal = "."`)"
            : R"(say how dates are written, as in `dateFormat = "%d/%m/%Y"`)");
  }

  const Type* type = payload_of(binding.type);
  const std::string_view article = type->kind == Kind::kInt ? "an" : "a";
  std::string hint;
  if (spells_missing(trim_cell(cell))) {
    hint = fmt::format("a field of type Option[{}] may be missing", type->name);
  } else if (type->kind == Kind::kDate || type->kind == Kind::kTimestamp) {
    hint = "`dateFormat` says how dates are written";
  } else if (type->kind != Kind::kBool && cell.find_first_of(",.") != std::string_view::npos &&
             conventions_.decimal_mark() != 0) {
    hint = fmt::format(R"(this file is read with `decimal = "{}"`)", conventions_.decimal_mark());
  }
  return reject(position,
                cell.empty() ? fmt::format("{} is empty, but {} {} is needed", column, article, type->name)
                             : fmt::format("{} holds {}, which is not {} {}", column, quote_excerpt(cell),
                                           article, type->name),
                hint);
}

bool RowReader::push_pending() {
  const bool wants_more = scan_.push({pending_rows_.data(), pending_positions_.size()},
                                     [&](std::size_t row) { return pending_positions_[row]; });
  pending_positions_.clear();
  return wants_more;
}

}  // namespace pipec::rt
