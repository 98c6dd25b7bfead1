#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/report/report.h"

namespace pipec::rt {

/// A page being written. Markup can come only from a literal, and every text that is put into it is escaped,
/// so users' text stays text.
class Html {
 public:
  template <typename... Values>
  void add(fmt::format_string<Values...> markup, const Values&... values) {
    add_safe(markup.get(), safe(values)...);
  }

  const std::string& text() const { return text_; }

 private:
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  static Number safe(Number number) {
    return number;
  }

  static std::string safe(std::string_view text) {
    std::string escaped;
    for (const char byte : text) {
      const bool is_special = std::string_view("<>&\"'").contains(byte);
      escaped += is_special ? fmt::format("&#{};", int{byte}) : std::string(1, byte);
    }
    return escaped;
  }

  void add_safe(fmt::string_view markup, const auto&... values) {
    fmt::vformat_to(std::back_inserter(text_), markup, fmt::make_format_args(values...));
  }

  std::string text_;
};

/// The class that gives a stage its colour.
inline std::string stage_colour(std::size_t stage) {
  return fmt::format("c{}", stage % 8);
}

void draw_timeline(Html& html, const JobReport& report);
void draw_lineage(Html& html, const JobReport& report);

}  // namespace pipec::rt
