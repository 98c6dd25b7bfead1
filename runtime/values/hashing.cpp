#include "runtime/values/hashing.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pipec::rt {

Word hash_long_text(const char* bytes, std::size_t size) {
  return XXH3_64bits(bytes, size);
}

}  // namespace pipec::rt
