#include "runtime/schedule/outside_rows.h"

#include <unordered_set>
#include <vector>

namespace pipec::rt {

bool stems_from_outside(const Node& node) {
  std::vector<const Node*> pending = {&node};
  std::unordered_set<const Node*> seen;
  while (!pending.empty()) {
    const Node* next = pending.back();
    pending.pop_back();
    if (dynamic_cast<const OutsideRows*>(next) != nullptr) return true;
    for (const NodePtr& parent : next->parents) {
      if (seen.insert(parent.get()).second) pending.push_back(parent.get());
    }
  }
  return false;
}

}  // namespace pipec::rt
