#include "runtime/shuffle/pair_shuffle.h"

#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "runtime/memory/strided.h"
#include "runtime/schedule/jobs.h"
#include "runtime/shuffle/value_bundler.h"

namespace pipec::rt {
namespace {

/// Every rank holds a broadcast side's table, whatever its budget.
constexpr std::int64_t kBroadcastBytes = 4 << 20;

class PairWriter final : public MapWriter {
 public:
  /// `written` is `given`, or has just its key.
  PairWriter(const Type* given, const Type* written, Radix radix)
      : given_words_(given->words),
        written_words_(written->words),
        scatter_(written, written->parts[0], radix) {}

  bool push(Batch batch) override {
    if (given_words_ == written_words_) return scatter_.push(batch);
    keys_.resize(kBatchRows * written_words_);
    return for_each_slice(batch, given_words_, [&](KeyedRows rows) {
      copy_strided({keys_.data(), written_words_}, {rows.first, rows.stride}, rows.count, written_words_);
      return scatter_.push({keys_.data(), rows.count});
    });
  }

  MapOutput finish() override { return {scatter_.finish()}; }

 private:
  std::size_t given_words_;
  std::size_t written_words_;
  KeyScatter scatter_;
  std::vector<Word> keys_;
};

class ArrivalsNode final : public Node {
 public:
  ArrivalsNode(const PairShuffle& shuffle, const Type* row_type, std::size_t share, std::size_t shares,
               Site site)
      : Node("join side", row_type, {shuffle.input}, site),
        shuffle_(shuffle),
        share_(share),
        shares_(shares) {}

  void plan() override { partitions = shuffle_.partitions; }
  Needs needs(int /*partition*/) const override { return {.shuffles = {&shuffle_}}; }

  /// A share is the rows of some map tasks.
  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    const BucketRange buckets = shuffle_.buckets_of(partition);
    const std::vector<MapOutput> outputs = task.fetch(shuffle_, partition);
    std::size_t all_rows = 0;
    for (const MapOutput& output : outputs) all_rows += output.front()->rows(buckets);

    std::size_t rows_before = 0;
    for (const MapOutput& output : outputs) {
      const std::size_t rows = output.front()->rows(buckets);
      const bool is_wanted = rows > 0 && rows_before * shares_ / all_rows == share_;
      if (is_wanted && !output.front()->read(buckets, sink)) return false;
      rows_before += rows;
    }
    return true;
  }

 private:
  const PairShuffle& shuffle_;
  std::size_t share_;
  std::size_t shares_;
};

/// The shuffles that some node holds. A shuffle keeps its input alive, so the address names no other node.
struct LiveShuffles {
  using Key = std::tuple<const Node*, int, std::uint32_t, PairShuffle::Options>;

  static LiveShuffles& instance() {
    static auto& live = *new LiveShuffles;  // Never destroyed: nodes may outlive static objects.
    return live;
  }
  static Key key(const Node* pairs, KeyLayout layout, PairShuffle::Options options) {
    return {pairs, layout.partitions, layout.buckets, options};
  }

  std::mutex mutex;
  std::map<Key, std::weak_ptr<PairShuffle>> by_key;
};

}  // namespace

std::shared_ptr<PairShuffle> PairShuffle::of(const NodePtr& pairs, KeyLayout layout, Options options) {
  options.always_moves &= is_placed(*pairs, layout);
  LiveShuffles& live = LiveShuffles::instance();
  const std::scoped_lock lock(live.mutex);
  std::weak_ptr<PairShuffle>& known = live.by_key[LiveShuffles::key(pairs.get(), layout, options)];
  std::shared_ptr<PairShuffle> shuffle = known.lock();
  if (!shuffle) known = shuffle = std::make_shared<PairShuffle>(pairs, layout, options);
  return shuffle;
}

PairShuffle::PairShuffle(const NodePtr& pairs, KeyLayout layout, Options options)
    : KeyShuffle(pairs, layout, options.always_moves || !is_placed(*pairs, layout)),
      row_(pairs->row_type),
      options_(options) {
  if (!options.drops_values) return;
  demand.used_leaves.assign(key_type()->leaves.size(), '1');
  demand.used_leaves.resize(row_->leaves.size(), '0');
  row_ = Type::of(Kind::kTuple, {key_type(), Type::of(Kind::kUnit)});
}

PairShuffle::~PairShuffle() {
  LiveShuffles& live = LiveShuffles::instance();
  const std::scoped_lock lock(live.mutex);
  live.by_key.erase(LiveShuffles::key(input.get(), {partitions, buckets_per_partition}, options_));
}

std::unique_ptr<MapWriter> PairShuffle::make_writer(Radix radix) const {
  if (options_.bundles_values) return std::make_unique<ValueBundler>(row_, radix);
  return std::make_unique<PairWriter>(input->row_type, row_, radix);
}

bool PairShuffle::read(int partition, Task& task, RowSink& sink) const {
  Pile pile;
  collect(partition, task, 0, pile);
  return pile.read(0, sink);
}

NodePtr PairShuffle::arrivals(Site site, int share, int shares) const {
  NodePtr node = std::make_shared<ArrivalsNode>(*this, row_, share, shares, site);
  ensure_planned(*node);
  return node;
}

bool PairShuffle::try_broadcast(Site site) {
  if (is_broadcast_) return *is_broadcast_;
  const std::vector<std::int64_t> bytes = measure_shuffle(*this);
  const bool is_small = std::reduce(bytes.begin(), bytes.end()) <= kBroadcastBytes;
  if (is_small) broadcast_rows_ = concatenate(gather_partitions(*arrivals(site)));
  is_broadcast_ = is_small;
  return is_small;
}

const GroupTable& PairShuffle::broadcast_table() {
  const std::scoped_lock lock(table_mutex_);
  if (!table_) table_ = GroupTable::of_pairs(broadcast_rows_);
  return *table_;
}

}  // namespace pipec::rt
