#include <openssl/evp.h>

#include <memory>

#include "runtime/values/modules/interfaces.h"

namespace pipec::rt {

std::size_t pipe_digest(Digest kind, std::string_view text, unsigned char* out) {
  // Looking an algorithm up and making a context each cost more than the digest of a short text.
  static const EVP_MD* const md5 = EVP_MD_fetch(nullptr, "MD5", "-fips");
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                                     EVP_MD_CTX_free);
  unsigned size = 0;
  const bool done = EVP_DigestInit_ex2(context.get(), kind == Digest::kMd5 ? md5 : sha256, nullptr) == 1 &&
                    EVP_DigestUpdate(context.get(), text.data(), text.size()) == 1 &&
                    EVP_DigestFinal_ex(context.get(), out, &size) == 1;
  return done ? size : 0;
}

}  // namespace pipec::rt
