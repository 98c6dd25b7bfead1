// `toJson` and `parseJson`.
#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

#include "runtime/abi/entry_points.h"
#include "runtime/io/json/decoder.h"
#include "runtime/io/json/encoder.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::json {
namespace {

/// This thread's one coder for a type, which is made on first use.
template <typename Coder>
Coder& coder_for(const Type* type) {
  thread_local std::pair<const Type*, Coder*> last;
  if (last.first != type) {
    thread_local std::unordered_map<const Type*, std::unique_ptr<Coder>> coders;
    std::unique_ptr<Coder>& coder = coders[type];
    if (coder == nullptr) coder = std::make_unique<Coder>(type);
    last = {type, coder.get()};
  }
  last.second->clear();
  return *last.second;
}

}  // namespace

extern "C" void pipe_to_json(String* result, const Type* type, const Word* value) {
  auto& encoder = coder_for<Encoder>(type);
  encoder.write(value);
  *result = make_string(encoder.text());
}

extern "C" void pipe_parse_json(Word* result, const Type* type, const String* text) {
  auto& decoder = coder_for<Decoder>(type);
  Word* value = result + 1;
  std::fill_n(value, type->words, 0);
  result[0] = decoder.decode_whole(text->view(), value) ? 1 : 0;
  if (result[0] == 0) std::fill_n(value, type->words, 0);
  pipe_detach(type, value);
}

}  // namespace pipec::rt::json
