#include "runtime/io/codecs/codecs.h"

#include "runtime/io/fs/paths.h"
#include "runtime/values/module_loader.h"

namespace pipec::rt {

Compression compression_of(std::string_view path) {
  using enum Compression;
  for (const Compression compression : {kGzip, kBzip2, kZstd, kLz4}) {
    if (has_extension(path, extension_of(compression))) return compression;
  }
  return has_extension(path, ".zstd") ? kZstd : kNone;
}

std::string_view extension_of(Compression compression) {
  constexpr std::string_view kExtensions[] = {"", ".gz", ".bz2", ".zst", ".lz4"};
  return kExtensions[static_cast<int>(compression)];
}

const Codecs& codecs() {
  static const Codecs* const loaded = PIPE_MODULE_FUNCTION("codecs", pipe_codecs)();
  return *loaded;
}

}  // namespace pipec::rt
