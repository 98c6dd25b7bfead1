#include <bit>
#include <cstring>

#include "runtime/abi/entry_points.h"
#include "runtime/values/number_text.h"
#include "runtime/values/strings.h"
#include "runtime/values/time_text.h"

namespace pipec::rt {

// Short parts gather on the stack, so that the usual result is allocated once, or not at all.
void pipe_append_parts(const Type* tuple, String* text, const Word* parts) {
  constexpr std::size_t kShortPart = 64;
  constexpr std::size_t kGathered = 256;
  static_assert(kShortPart <= kReadPadding && kNumberTextRoom <= kShortPart && kTimeTextRoom <= kShortPart);

  char gathered[kGathered + kShortPart + kReadPadding];
  char* end = gathered;
  const auto flush = [&] {
    append(*text, String::borrow(gathered, end - gathered));
    end = gathered;
  };
  for (const Type* type : tuple->parts) {
    if (type->kind == Kind::kString && as_string(parts).is_inline()) {
      std::memcpy(end, parts, sizeof(String));
      end += as_string(parts).size();
    } else if (type->kind == Kind::kString && as_string(parts).size() <= kShortPart) {
      std::memcpy(end, as_string(parts).data, kShortPart);
      end += as_string(parts).size();
    } else if (type->kind == Kind::kInt) {
      end = write_int(end, static_cast<std::int64_t>(*parts));
    } else if (type->kind == Kind::kFloat) {
      end = write_float(end, std::bit_cast<double>(*parts));
    } else if (type->kind == Kind::kDate) {
      end = write_date(end, static_cast<std::int64_t>(*parts));
    } else if (type->kind == Kind::kTimestamp) {
      end = write_timestamp(end, static_cast<std::int64_t>(*parts));
    } else {
      flush();
      pipe_append_text_form(type, text, parts);
    }
    parts += type->words;
    if (end > gathered + kGathered) flush();
  }
  flush();
}

}  // namespace pipec::rt
