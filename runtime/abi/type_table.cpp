#include <string_view>

#include "runtime/abi/entry_points.h"

namespace pipec::rt {

void pipe_load_types(const char* signatures, const Type** table) {
  for (std::string_view next = signatures; !next.empty(); next = next.end() + 1) *table++ = Type::parse(next);
}

}  // namespace pipec::rt
