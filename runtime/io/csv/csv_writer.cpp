#include "runtime/io/csv/csv_writer.h"

#include <algorithm>
#include <bit>

#include "runtime/io/csv/cell_reader.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/io/text/block_writer.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/strings.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Writes at most BlockWriter::kRoom.
char* write_plain(char* out, Kind kind, Word value) {
  const auto number = static_cast<std::int64_t>(value);
  switch (kind) {
    case Kind::kInt:
      return write_int(out, number);
    case Kind::kFloat:
      return write_float(out, std::bit_cast<double>(value));
    case Kind::kDate:
      return write_date(out, number);
    case Kind::kTimestamp:
      return write_timestamp(out, number);
    default:
      std::memcpy(out, value != 0 ? "true " : "false", 5);
      return out + 5 - value;
  }
}

bool would_be_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = trim_spaces(text);
  return !text.empty() && std::string_view("=+-@").contains(text[0]);
}

class CsvWriter final : public PartWriter {
 public:
  CsvWriter(const Type* type, const CsvStyle& style, OutputFile& file, bool starts_file)
      : style_(style), row_words_(type->words), buffer_(file), is_at_start_(starts_file) {
    for (std::size_t field = 0; field < type->parts.size(); ++field) {
      const Type* part = type->parts[field];
      fields_.push_back({payload_of(part)->kind, part->kind == Kind::kOption, type->offsets[field]});
    }
    special_ = std::string("\"\r\n") + style.separator[0];
    // A reader that has to find the separator must not take another character for it.
    if (style.for_spreadsheet || (fields_.size() == 1 && !style.header)) special_ += ",;\t|";
    if (fields_.size() == 1) special_ += ',';
    const bool is_usual_separator =
        style.separator.size() == 1 && std::string_view(",;\t|").contains(style.separator[0]);
    is_plain_ = is_usual_separator && special_.size() == 4;

    if (starts_file && style.for_spreadsheet) buffer_.append(kByteOrderMark);
    for (std::size_t field = 0; starts_file && style.header && field < fields_.size(); ++field) {
      write_text_carefully(field_name(type, field), true);
      buffer_.append(field + 1 < fields_.size() ? std::string_view(style.separator) : "\n");
    }
  }

  bool push(Batch batch) override {
    for (std::size_t i = 0; i < batch.count; ++i) {
      const Word* row = batch.rows + i * row_words_;
      if (is_plain_ && !is_at_start_ && !is_empty(fields_[0], row)) {
        write_row(row);
      } else {
        write_row_carefully(row);
      }
    }
    return true;
  }

  void finish() override { buffer_.finish(); }

 private:
  struct Field {
    Kind kind;
    bool is_option;
    int offset;

    const Word* payload(const Word* row) const { return row + offset + (is_option ? 1 : 0); }
  };

  static bool is_empty(const Field& field, const Word* row) {
    if (field.kind == Kind::kString) return as_string(field.payload(row)).size() == 0;
    return field.is_option && row[field.offset] == 0;
  }

  void write_row(const Word* row) {
    const char separator = style_.separator[0];
    for (const Field& field : fields_) {
      if (field.kind == Kind::kString) {
        const String& text = as_string(field.payload(row));
        needs_quotes(text, separator) ? write_quoted(text.view()) : buffer_.append(text);
      } else {
        buffer_.make_room();
        if (!is_empty(field, row))
          buffer_.cursor = write_plain(buffer_.cursor, field.kind, *field.payload(row));
      }
      *buffer_.cursor++ = separator;
    }
    buffer_.cursor[-1] = '\n';
  }

  static bool needs_quotes(const String& text, char separator) {
    constexpr int kStep = sizeof(String);
    for (std::size_t at = 0; at < text.size(); at += kStep) {
      const char* block = text.bytes() + at;
      const Word special = byte_mask<kStep>(block, separator) | byte_mask<kStep>(block, '"') |
                           byte_mask<kStep>(block, '\n') | byte_mask<kStep>(block, '\r');
      if ((special & low_bits(text.size() - at)) != 0) return true;
    }
    return false;
  }

  void write_row_carefully(const Word* row) {
    // Without quotes, a row of empty fields would be skipped as blank.
    const bool all_empty =
        std::ranges::all_of(fields_, [&](const Field& field) { return is_empty(field, row); });
    for (const Field& field : fields_) {
      char plain[BlockWriter::kRoom];
      if (is_empty(field, row)) {
        if (all_empty) write_quoted("");
      } else if (field.kind == Kind::kString) {
        write_text_carefully(as_string(field.payload(row)).view(), true);
      } else {
        write_text_carefully({plain, write_plain(plain, field.kind, *field.payload(row))}, false);
      }
      buffer_.append(&field != &fields_.back() ? std::string_view(style_.separator) : "\n");
    }
    is_at_start_ = false;
  }

  void write_text_carefully(std::string_view text, bool is_string) {
    if (is_string && style_.for_spreadsheet && would_be_formula(text)) {
      return write_text_carefully("'" + std::string(text), false);
    }
    const bool looks_like_preamble = text.starts_with(kByteOrderMark) || text.starts_with("sep=");
    const bool is_special =
        (is_at_start_ && looks_like_preamble) || text.find_first_of(special_) != std::string_view::npos;
    is_special ? write_quoted(text) : buffer_.append(text);
    is_at_start_ = false;
  }

  void write_quoted(std::string_view text) {
    buffer_.append("\"");
    for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;
         text.remove_prefix(quote + 1)) {
      buffer_.append(text.substr(0, quote + 1));
      *buffer_.cursor++ = '"';
    }
    buffer_.append(text);
    *buffer_.cursor++ = '"';
  }

  const CsvStyle& style_;
  std::size_t row_words_;
  std::vector<Field> fields_;
  BlockWriter buffer_;
  std::string special_;  // Text that holds any of these is quoted.
  bool is_plain_ = false;
  bool is_at_start_;
};

}  // namespace

std::unique_ptr<PartWriter> CsvSaveFormat::open(const Type* row_type, OutputFile& file,
                                                bool starts_file) const {
  return std::make_unique<CsvWriter>(row_type, style_, file, starts_file);
}

extern "C" void pipe_save_csv(const Type* /*row_type*/, const Reference* rows, const SaveOptions* options,
                              std::int64_t header, const String* separator, std::int64_t for_spreadsheet,
                              Site site) {
  at_site(site, [&] { check_separator(separator->view()); });
  const CsvSaveFormat format({header != 0, std::string(separator->view()), for_spreadsheet != 0});
  save_rdd("saveAsCsv", node_of(*rows), format, *options, site);
}

}  // namespace pipec::rt
