// Stable sorts of Lists.
#pragma once

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// An owned List of the items in ascending order.
List sorted(const Type* item, const List& items);

/// An owned List of the items in the order of `keys`, which holds one for each.
List sorted_by_keys(const Type* item, const List& items, const Type* key, const List& keys, bool ascending);

}  // namespace pipec::rt
