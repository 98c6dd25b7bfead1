// `toDebugString`: the lineage of an RDD, newest first, in the manner of Spark's.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/report/formats.h"
#include "runtime/schedule/dataset.h"
#include "runtime/schedule/jobs.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

std::string storage_of(const NodeState& state) {
  if (state.storage == Storage::kNone) return "";
  constexpr const char* kNames[] = {"", "MEMORY_ONLY", "MEMORY_AND_DISK", "DISK_ONLY"};
  const std::string level = state.checkpointed ? "checkpoint"
                                               : kNames[static_cast<int>(state.storage)] +
                                                     std::string(state.wants_copy ? "_2" : "");
  return fmt::format(" [{}, {} of {} cached]", level, std::ranges::count_if(state.blocks, &Block::exists),
                     state.node.partitions);
}

std::string line_of(const Node& node) {
  const std::string_view site = node.site != nullptr ? node.site : "";
  return fmt::format("({}) #{} {}: RDD[{}]{}{}{}", node.partitions, node.state->id, node.label,
                     node.row_type->name, site.empty() ? "" : " at ", place_of(site),
                     storage_of(*node.state));
}

bool is_behind_shuffle(Node& node, const Node& parent) {
  return node.state->reads_shuffle() && !std::ranges::contains(node.state->sources(), parent.state.get());
}

std::string describe(Node& root) {
  constexpr int kDeepestIndent = 32;  // Or a long lineage would give quadratic text.
  struct Entry {
    Node* node;
    int depth;
    bool shuffled;
  };

  std::string text;
  std::set<const Node*> shown;
  for (std::vector<Entry> open{{&root, 0, false}}; !open.empty();) {
    const auto [node, depth, shuffled] = open.back();
    open.pop_back();
    const bool is_new = shown.insert(node).second;
    text += fmt::format("{}{:{}}{}{}{}", text.empty() ? "" : "\n", "", 2 * std::min(depth, kDeepestIndent),
                        shuffled ? "+- shuffle of " : "", line_of(*node), is_new ? "" : " (see above)");
    if (!is_new) continue;
    for (auto parent = node->parents.rbegin(); parent != node->parents.rend(); ++parent) {
      const bool is_shuffled = is_behind_shuffle(*node, **parent);
      open.push_back({parent->get(), depth + (is_shuffled || node->parents.size() > 1 ? 1 : 0), is_shuffled});
    }
  }
  return text;
}

}  // namespace

extern "C" void pipe_rdd_describe(String* result, const Type* /*row*/, const Reference* rows, Site /*site*/) {
  Node& node = *node_of(*rows);
  ensure_planned(node);
  *result = make_string(describe(node));
}

}  // namespace pipec::rt
