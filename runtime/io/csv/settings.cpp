#include "runtime/io/csv/settings.h"

#include <fmt/format.h>

#include "runtime/io/csv/tokenizer.h"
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

}  // namespace pipec::rt
