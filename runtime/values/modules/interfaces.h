// What each module exports. None of them calls back into the run-time library.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace pipec::rt {

/// A pattern as RE2 compiled it.
class Re2Pattern {
 public:
  virtual ~Re2Pattern() = default;

  /// Empty if the pattern is valid.
  virtual std::string error() const = 0;
  virtual std::size_t group_count() const = 0;
  /// Finds the first match from `start` on, or with `whole` only one of all the text.
  virtual bool search(std::string_view text, std::size_t start, bool whole,
                      std::span<std::string_view> groups) const = 0;
};

enum class Digest : unsigned char { kMd5, kSha256 };
inline constexpr std::size_t kDigestRoom = 32;

extern "C" {

/// In module "re2". The caller owns the result.
Re2Pattern* pipe_re2_compile(std::string_view pattern);
/// In module "digests". Gives the number of bytes written, or zero on failure.
std::size_t pipe_digest(Digest kind, std::string_view text, unsigned char* out);
/// In module "base64". Writes four digits for every three bytes, with padding.
void pipe_encode_base64(std::string_view bytes, char* out);
/// Takes either alphabet, and passes over white space. Gives the end of what it wrote, or null on failure.
char* pipe_decode_base64(std::string_view digits, char* out);
/// In module "letter_case". Gives false on failure.
bool pipe_change_case(bool to_upper, std::string_view text, std::string& result);

}  // extern "C"
}  // namespace pipec::rt
