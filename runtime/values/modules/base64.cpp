#include <simdutf.h>

#include "runtime/values/modules/interfaces.h"

namespace pipec::rt {

void pipe_encode_base64(std::string_view bytes, char* out) {
  simdutf::binary_to_base64(bytes.data(), bytes.size(), out);
}

char* pipe_decode_base64(std::string_view digits, char* out) {
  const simdutf::result result =
      simdutf::base64_to_binary(digits.data(), digits.size(), out, simdutf::base64_default_or_url);
  return result.error == simdutf::SUCCESS ? out + result.count : nullptr;
}

}  // namespace pipec::rt
