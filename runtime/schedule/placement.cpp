#include "runtime/schedule/placement.h"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/cluster/cluster.h"

namespace pipec::rt {
namespace {

/// The most narrow nodes that one task nests.
constexpr int kMaxChain = 1000;

/// Tasks that could run anywhere are dealt a rank each, hand after hand. Each hand starts at another rank,
/// by the golden ratio, so that no rank gets all the work where, say, every second partition is empty.
int deal(std::size_t task) {
  constexpr std::uint32_t kGoldenFraction = 0x9e3779b9;
  const std::vector<int>& living = cluster().living();
  const std::uint64_t turn = static_cast<std::uint32_t>(task / living.size()) * kGoldenFraction;
  return living[(task + (turn * living.size() >> 32)) % living.size()];
}

class Placer {
 public:
  Placer(Stage& stage, std::vector<TaskSpec>& tasks) : stage_(stage), tasks_(tasks), inputs_(tasks.size()) {}

  Placement place() {
    for (std::size_t task = 0; task < tasks_.size(); ++task) walk(stage_.node, static_cast<int>(task));
    for (std::size_t task = 0; task < tasks_.size(); ++task) choose_rank(tasks_[task], inputs_[task]);
    for (const auto& [id, use] : uses_) spread(use.awaiting_rows);
    for (std::size_t task = 0; task < tasks_.size(); ++task) {
      for (const Input& input : inputs_[task]) require(input, tasks_[task].rank);
    }
    return finish();
  }

 private:
  static constexpr int kNobody = -1;
  static constexpr int kSeveral = -2;

  /// What this placement has found out about a dataset.
  struct Use {
    Dataset* dataset = nullptr;
    std::vector<int> readers;  // Of each partition that is or will be stored: a task, kNobody or kSeveral.
    std::vector<int> to_store;
    std::vector<TaskSpec*> awaiting_rows;  // Of a shuffle: its readers, while their rows are on no one rank.
    bool is_read = false;
    bool needs_map_side = false;
  };

  /// A stored partition of a node, or a partition of a shuffle.
  struct Input {
    Use* use;
    int partition;
    ShuffleState* shuffle;
  };

  struct Step {
    Node* node;
    int partition;
    int depth;
  };

  Use& use_of(Dataset& dataset) {
    Use& use = uses_[dataset.id];
    use.dataset = &dataset;
    return use;
  }

  /// Gives the reader that the partition had before.
  static int add_reader(Use& use, int partitions, int partition, int task) {
    use.readers.resize(partitions, kNobody);
    int& reader = use.readers[partition];
    return std::exchange(reader, reader == kNobody || reader == task ? task : kSeveral);
  }

  void walk(Node& root, int task) {
    const TaskSpec& spec = tasks_[task];
    for (int i = spec.count - 1; i >= 0; --i) steps_.push_back({&root, spec.partition + i, 0});
    while (!steps_.empty()) {
      const Step step = steps_.back();
      steps_.pop_back();
      if (!is_computed_in_passing(step, task)) continue;

      const Needs needs = step.node->needs(step.partition);
      for (const Shuffle* shuffle : needs.shuffles) {
        ShuffleState& state = ShuffleState::of(*shuffle);
        Use& use = use_of(state);
        add_reader(use, shuffle->partitions, step.partition, task);
        inputs_[task].push_back({&use, step.partition, &state});
      }
      for (auto parent = needs.parents.rbegin(); parent != needs.parents.rend(); ++parent) {
        steps_.push_back({parent->node, parent->partition, step.depth + 1});
      }
    }
  }

  bool is_computed_in_passing(const Step& step, int task) {
    NodeState& state = *step.node->state;
    Use& use = use_of(state);
    if (step.depth >= kMaxChain && !std::exchange(state.breaks_chain, true)) ++storage_epoch();
    if (!state.is_kept()) return true;

    const int earlier_reader = add_reader(use, step.node->partitions, step.partition, task);
    if (state.block_of(step.partition) != nullptr) {
      inputs_[task].push_back({&use, step.partition, nullptr});
      return false;
    }
    const bool is_shared = earlier_reader != kNobody && earlier_reader != task;
    if (&state != &stage_.target() && (is_shared || state.breaks_chain)) {
      use.to_store.push_back(step.partition);
      return false;
    }
    return earlier_reader != task;
  }

  /// A rank that has the rows: `wanted` if it does, else the first to have had them, else kNobody.
  static int holder_of(const Input& input, int wanted = kNobody) {
    if (input.shuffle == nullptr) {
      const Block& block = input.use->dataset->blocks[input.partition];
      return block.is_held_by(wanted) ? wanted : block.holders.front();
    }
    if (input.shuffle->whole_bundle(input.partition, wanted) != nullptr) return wanted;
    const Bundle* bundle = input.shuffle->whole_bundle(input.partition);
    return bundle != nullptr ? bundle->holder : kNobody;
  }

  /// A task goes to its own stored rows. Rows that many tasks read go to them.
  void choose_rank(TaskSpec& task, const std::vector<Input>& inputs) {
    const Input* undelivered = nullptr;
    for (const Input& input : inputs) {
      if (input.use->readers[input.partition] == kSeveral) continue;
      task.rank = holder_of(input);
      if (task.rank != kNobody) return;
      if (undelivered == nullptr) undelivered = &input;
    }
    if (undelivered != nullptr) {
      undelivered->use->awaiting_rows.push_back(&task);
    } else {
      task.rank = deal(free_tasks_++);
    }
  }

  /// Each rank takes one stretch of a shuffle's readers, so its rows are one stretch of each page.
  static void spread(const std::vector<TaskSpec*>& readers) {
    const std::vector<int>& living = cluster().living();
    for (std::size_t i = 0; i < readers.size(); ++i) {
      readers[i]->rank = living[i * living.size() / readers.size()];
    }
  }

  void require(const Input& input, int rank) {
    input.use->is_read = true;
    if (holder_of(input, rank) == rank) return;
    if (input.shuffle != nullptr && !input.shuffle->can_supply(input.partition))
      input.use->needs_map_side = true;
    const int reader = input.use->readers[input.partition];
    placement_.deliveries.push_back({input.use->dataset, input.partition, rank,
                                     reader == kSeveral ? std::nullopt : std::optional(reader)});
  }

  Placement finish() {
    for (auto& [id, use] : uses_) {
      placement_.touched.push_back(use.dataset);
      if (use.is_read) placement_.read.push_back(use.dataset);
      if (!use.to_store.empty()) {
        Node& node = static_cast<NodeState*>(use.dataset)->node;
        placement_.prerequisites.push_back(std::make_unique<StoreStage>(node, std::move(use.to_store)));
      } else if (use.needs_map_side) {
        placement_.prerequisites.push_back(
            std::make_unique<MapStage>(static_cast<ShuffleState&>(*use.dataset)));
      }
    }
    return std::move(placement_);
  }

  Stage& stage_;
  std::vector<TaskSpec>& tasks_;
  std::vector<std::vector<Input>> inputs_;  // By task.
  std::map<std::int64_t, Use> uses_;
  std::vector<Step> steps_;
  std::size_t free_tasks_ = 0;
  Placement placement_;
};

}  // namespace

Placement place_tasks(Stage& stage, std::vector<TaskSpec>& tasks) {
  return Placer(stage, tasks).place();
}

}  // namespace pipec::rt
