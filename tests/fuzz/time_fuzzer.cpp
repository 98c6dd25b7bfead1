// The input is a time, and perhaps a line end and its format. Whatever parses must be in range and read back.
#include "tests/unit/values/text_oracles.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace pipec::rt;
  const std::string_view input(data, size);
  const std::string_view text = input.substr(0, input.find('\n'));
  const std::string_view format = input.substr(std::min(text.size() + 1, size));
  const std::optional<ClockTime> time = format.empty() ? parse_iso_time(text) : parse_time(text, format);
  if (time && !(is_timestamp_in_range(time->local_micros) && shows_and_reads_time(time->local_micros)))
    std::abort();
  if (unknown_parse_directive(format).empty()) formatted_time(time ? time->local_micros : 0, format);
  if (!layout_follows_format(format, text, time ? time->local_micros : 0)) std::abort();
  return 0;
}
