#include "runtime/io/json/nesting.h"

#include <bit>

#include "runtime/io/text/bit_positions.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/vector_dispatch.h"

namespace pipec::rt::json {
namespace {

constexpr std::size_t kBlock = 64;

/// Gives whether the byte is a separator of the outermost array.
bool pass_byte(Nesting& nesting, char byte) {
  const bool is_escaped = nesting.after_backslash;
  nesting.after_backslash = byte == '\\' && !is_escaped;
  if (byte == '"' && !is_escaped) nesting.in_string = !nesting.in_string;
  if (nesting.in_string) return false;
  if (byte == '[' || byte == '{') return ++nesting.depth == 1;
  if (byte == ']' || byte == '}') return --nesting.depth == 0;
  return byte == ',' && nesting.depth == 1;
}

PIPE_VECTORIZED void pass_blocks(Nesting& nesting, const char* text, std::size_t blocks) {
  Word in_string = nesting.in_string ? ~Word{0} : 0;
  Word carried_escape = nesting.after_backslash ? 1 : 0;
  std::int64_t depth = nesting.depth;
  for (; blocks > 0; --blocks, text += kBlock) {
    Word escaped = carried_escape;
    carried_escape = 0;
    for (Word backslashes = byte_mask<kBlock>(text, '\\') & ~escaped; backslashes != 0;) {
      const Word first = backslashes & -backslashes;
      escaped |= first << 1;
      carried_escape = first >> 63;
      backslashes &= ~(first | first << 1);
    }
    const Word quoted = prefix_parity(byte_mask<kBlock>(text, '"') & ~escaped) ^ in_string;
    in_string = -(quoted >> 63);
    depth += std::popcount((byte_mask<kBlock>(text, '[') | byte_mask<kBlock>(text, '{')) & ~quoted);
    depth -= std::popcount((byte_mask<kBlock>(text, ']') | byte_mask<kBlock>(text, '}')) & ~quoted);
  }
  nesting = {depth, in_string != 0, carried_escape != 0};
}

}  // namespace

void Nesting::pass(std::string_view text) {
  pass_blocks(*this, text.data(), text.size() / kBlock);
  for (const char byte : text.substr(text.size() / kBlock * kBlock)) pass_byte(*this, byte);
}

std::size_t Nesting::pass_separator(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (pass_byte(*this, text[i])) return i;
  }
  return std::string_view::npos;
}

}  // namespace pipec::rt::json
