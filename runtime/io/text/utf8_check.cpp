#include "runtime/io/text/utf8_check.h"

#include <simdjson.h>

namespace pipec::rt {

bool is_valid_utf8(std::string_view text) {
  return simdjson::validate_utf8(text);
}

}  // namespace pipec::rt
