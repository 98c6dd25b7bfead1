#include "compiler/support/unicode.h"

#include <utf8proc.h>

#include <cctype>

namespace pipec {

int Character::width() const {
  return is_unprintable() ? 1 : utf8proc_charwidth(code_point);
}

bool Character::is_alphanumeric() const {
  if (code_point == kInvalid) return false;
  const utf8proc_category_t category = utf8proc_category(code_point);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

bool Character::is_unprintable() const {
  return code_point == kInvalid || utf8proc_category(code_point) == UTF8PROC_CATEGORY_CC;
}

Character first_character(std::string_view text) {
  if (isascii(text[0]) != 0) return {text[0], 1};
  utf8proc_int32_t code_point = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                 static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  if (size <= 0) return {Character::kInvalid, 1};
  return {code_point, static_cast<std::size_t>(size)};
}

bool is_name_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

bool append_utf8(int code_point, std::string& text) {
  if (!utf8proc_codepoint_valid(code_point)) return false;
  utf8proc_uint8_t bytes[4];
  text.append(bytes, bytes + utf8proc_encode_char(code_point, bytes));
  return true;
}

}  // namespace pipec
