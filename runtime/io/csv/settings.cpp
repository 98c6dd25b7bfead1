#include "runtime/io/csv/settings.h"

#include <fmt/format.h>

#include "runtime/io/csv/tokenizer.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/scan/folder_columns.h"
#include "runtime/io/support.h"
#include "runtime/values/time_text.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

CsvSettings CsvSettings::from(const CsvOptions& options) {
  const std::string_view decimal = options.decimal.view();
  if (!decimal.empty() && decimal != "." && decimal != ",") {
    throw JobError(R"(`decimal` is "." or ",", not )" + quote_for_message(decimal));
  }
  CsvSettings settings = {.header = options.header != 0,
                          .separator = std::string(options.separator.view()),
                          .decimal_mark = decimal.empty() ? '\0' : decimal[0],
                          .date_format = std::string(options.date_format.view()),
                          .comment = std::string(options.comment.view()),
                          .has_backslashes = options.escape.view() == "\\"};
  if (!settings.has_backslashes && options.escape.size() > 0 && options.escape.view() != "\"") {
    throw JobError(R"(`escape` is "\\" or "\"", not )" + quote_for_message(options.escape.view()));
  }
  if (!settings.separator.empty()) check_separator(settings.separator);
  if (settings.comment.find_first_of("\"\r\n") != std::string::npos) {
    throw JobError("`comment` cannot be " + quote_for_message(settings.comment));
  }
  if (const std::string_view unknown = unknown_parse_directive(settings.date_format); !unknown.empty()) {
    throw JobError(fmt::format("`dateFormat` holds `{}`, which is not a directive", unknown));
  }
  if (!settings.date_format.empty() && !settings.date_format.contains('%')) {
    fail_with_hint("`dateFormat` has no directive", R"(it is written as for `strptime`, such as "%d/%m/%Y")");
  }
  return settings;
}

void check_csv_row_type(const Type* type, std::string_view operation) {
  if ((type->kind != Kind::kRecord && type->kind != Kind::kTuple) || type->parts.empty()) {
    fail_with_hint(fmt::format("`{}` needs a record or a tuple with fields, not {}", operation, type->name),
                   "a record of one field holds a single column");
  }
  for (std::size_t field = 0; field < type->parts.size(); ++field) {
    if (is_simple_type(type->parts[field])) continue;
    fail_with_hint(fmt::format("CSV cannot hold the field `{}` of {}, whose type is {}",
                               field_name(type, field), type->name, type->parts[field]->name),
                   "a column is a String, an Int, a Float, a Bool, a Date, a Timestamp or an Option of one; "
                   "JSON and Parquet nest");
  }
}

}  // namespace pipec::rt
