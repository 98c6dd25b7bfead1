// The natives of stdlib/strings.pipe for URLs, Base64 and digests.
#include <array>

#include "runtime/values/module_loader.h"
#include "runtime/values/modules/interfaces.h"
#include "runtime/values/text_buffer.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr std::string_view kLowerHex = "0123456789abcdef";
constexpr std::string_view kUpperHex = "0123456789ABCDEF";

/// The place of each byte in its alphabet, or -1.
class DigitValues {
 public:
  constexpr DigitValues(std::initializer_list<std::string_view> alphabets) {
    values_.fill(-1);
    for (const std::string_view alphabet : alphabets) {
      for (std::size_t i = 0; i < alphabet.size(); ++i) values_[alphabet[i]] = static_cast<signed char>(i);
    }
  }

  int operator[](char byte) const { return values_[static_cast<unsigned char>(byte)]; }

 private:
  std::array<signed char, 256> values_{};
};

constexpr DigitValues kHexValues = {kLowerHex, kUpperHex};
constexpr DigitValues kUnreservedInUrls = {
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.~"};

void write_hex(char* out, unsigned char byte, std::string_view digits) {
  out[0] = digits[byte >> 4];
  out[1] = digits[byte & 15];
}

String digest_in_hex(Digest kind, const String& text) {
  static const auto digest = PIPE_MODULE_FUNCTION("digests", pipe_digest);
  unsigned char bytes[kDigestRoom];
  const std::size_t size = digest(kind, text.view(), bytes);
  if (size == 0) throw JobError("OpenSSL, as it is set up here, does not offer this digest");
  String result;
  char* out = allocate_string(result, 2 * size);
  for (std::size_t i = 0; i < size; ++i) write_hex(out + 2 * i, bytes[i], kLowerHex);
  return result;
}

}  // namespace

extern "C" {

void pipe_url_decode(String* result, const String* text) {
  std::string_view rest = text->view();
  TextBuffer decoded;
  for (std::size_t at = 0; (at = rest.find('%')) != std::string_view::npos && at + 2 < rest.size();) {
    const int high = kHexValues[rest[at + 1]];
    const int low = kHexValues[rest[at + 2]];
    const bool is_escape = high >= 0 && low >= 0;
    decoded.append(rest.substr(0, at));
    decoded.append(is_escape ? static_cast<char>(high << 4 | low) : '%');
    rest.remove_prefix(at + (is_escape ? 3 : 1));
  }
  if (rest.size() == text->size()) {
    *result = share(*text);
    return;
  }
  decoded.append(rest);
  *result = decoded.to_string();
}

void pipe_url_encode(String* result, const String* text) {
  std::size_t size = 0;
  for (const char byte : text->view()) size += kUnreservedInUrls[byte] >= 0 ? 1 : 3;
  char* out = allocate_string(*result, size);
  for (const char byte : text->view()) {
    if (kUnreservedInUrls[byte] >= 0) {
      *out++ = byte;
    } else {
      *out = '%';
      write_hex(out + 1, byte, kUpperHex);
      out += 3;
    }
  }
}

void pipe_to_base64(String* result, const String* text) {
  static const auto encode = PIPE_MODULE_FUNCTION("base64", pipe_encode_base64);
  encode(text->view(), allocate_string(*result, (text->size() + 2) / 3 * 4));
}

void pipe_from_base64(String* result, const String* text, Site site) {
  static const auto decode = PIPE_MODULE_FUNCTION("base64", pipe_decode_base64);
  // The padding need not be complete.
  std::string_view digits = trim_spaces(text->view());
  for (int i = 0; i < 2 && digits.ends_with('='); ++i) digits.remove_suffix(1);
  TextBuffer decoded;
  decoded.write_within(digits.size(), [&](char* out) {
    char* end = digits.ends_with('=') ? nullptr : decode(digits, out);
    if (end == nullptr) throw JobError(quote_for_message(text->view()) + " is not Base64", site);
    return end;
  });
  *result = decoded.to_string();
}

void pipe_md5(String* result, const String* text) {
  *result = digest_in_hex(Digest::kMd5, *text);
}

void pipe_sha256(String* result, const String* text) {
  *result = digest_in_hex(Digest::kSha256, *text);
}

}  // extern "C"
}  // namespace pipec::rt
