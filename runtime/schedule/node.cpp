#include "runtime/schedule/node.h"

#include <sys/mman.h>

#include <algorithm>
#include <memory>

#include "runtime/abi/entry_points.h"
#include "runtime/memory/huge_page_pool.h"
#include "runtime/schedule/dataset.h"
#include "runtime/schedule/shuffle_state.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

class RddHandle final : public Handle {
 public:
  explicit RddHandle(NodePtr held) : node(std::move(held)) { hold(); }
  ~RddHandle() override { let_go(); }

  void rebind(NodePtr other) {
    let_go();
    node = std::move(other);
    hold();
  }

  NodePtr node;

 private:
  void hold() const {
    if (node->state->handles++ == 0) held_nodes().emplace(node->state->id, node->state.get());
  }

  void let_go() const {
    if (--node->state->handles > 0) return;
    held_nodes().erase(node->state->id);
    node->state->reusable_shuffles.clear();
  }
};

/// A large captured Map is read at random, which small pages would make twice as slow.
void prefer_huge_pages(void* block, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, block, bytes) != nullptr) {
    madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace

Node::Node(std::string label, const Type* row_type, std::vector<NodePtr> parents, Site site)
    : label(std::move(label)),
      row_type(row_type),
      site(site),
      parents(std::move(parents)),
      state(std::make_shared<NodeState>(*this)) {}

// The outermost destructor frees all ancestors in a loop, since a lineage may be longer than the stack.
Node::~Node() {
  thread_local std::vector<NodePtr>* orphans = nullptr;
  if (orphans != nullptr) {
    std::ranges::move(parents, std::back_inserter(*orphans));
    return;
  }
  orphans = &parents;
  while (!parents.empty()) {
    const NodePtr last = std::move(parents.back());
    parents.pop_back();
  }
  orphans = nullptr;
}

std::int64_t Node::estimated_bytes() const {
  return state->parents_bytes;
}

void keep_for_reuse(std::shared_ptr<const Shuffle> shuffle) {
  ShuffleState::of(*shuffle).reusable = true;
  NodeState& input = *shuffle->input->state;
  if (input.handles > 0 && !std::ranges::contains(input.reusable_shuffles, shuffle)) {
    input.reusable_shuffles.push_back(std::move(shuffle));
  }
}

const NodePtr& node_of(const Reference& rdd) {
  return static_cast<RddHandle&>(handle_of(rdd)).node;
}

void rebind_rdd(const Reference& rdd, NodePtr node) {
  static_cast<RddHandle&>(handle_of(rdd)).rebind(std::move(node));
}

Reference make_rdd(NodePtr node) {
  return make_handle(std::make_unique<RddHandle>(std::move(node)));
}

void check_partition_count(std::int64_t partitions, Site site) {
  if (partitions == kAutomatic || (partitions >= 1 && partitions <= kMaxPartitions)) return;
  throw JobError("the number of partitions must be from 1 to " + std::to_string(kMaxPartitions) + ", not " +
                     std::to_string(partitions),
                 site);
}

FrozenValue::FrozenValue(const Type* type, const Word* value) {
  const std::size_t words = type->words + (flat_size(type, value) + kReadPadding) / sizeof(Word);
  storage_.reserve(words);
  prefer_huge_pages(storage_.data(), words * sizeof(Word));
  storage_.resize(words);
  std::copy_n(value, type->words, storage_.data());
  flatten(type, storage_.data(), reinterpret_cast<std::byte*>(storage_.data() + type->words));
}

}  // namespace pipec::rt
