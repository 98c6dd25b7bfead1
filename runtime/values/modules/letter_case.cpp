#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include <cstdint>

#include "runtime/values/modules/interfaces.h"

namespace pipec::rt {

bool pipe_change_case(bool to_upper, std::string_view text, std::string& result) {
  if (text.size() > INT32_MAX) return false;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  if (to_upper) {
    icu::CaseMap::utf8ToUpper("", 0, text, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
  }
  return U_SUCCESS(status) != 0;
}

}  // namespace pipec::rt
