// The map side of a grouping.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/schedule/node.h"
#include "runtime/shuffle/key_shortcut.h"
#include "runtime/shuffle/pile.h"

namespace pipec::rt {

/// While keys repeat, it writes each stretch of pairs as *bundles*: a key and a List of its values. So few
/// keys, or sorted ones, cross the shuffle seldom, and the task that gets a hot key has only to join Lists.
/// Once they do not, it writes the pairs as they are. Its output is a Runs of bundles and then one of pairs,
/// and depends on the rows alone.
class ValueBundler final : public MapWriter {
 public:
  /// Larger values outweigh their keys, so there would be little to save.
  static bool suits(const Type* value) { return value->is_plain() && value->words <= 4; }

  ValueBundler(const Type* pair, Radix radix);

  bool push(Batch batch) override;
  MapOutput finish() override;

 private:
  void hold(KeyedRows rows);
  void review();
  void write_held();
  void write_bundles();
  void write_pairs();

  const Type* pair_;
  std::size_t key_words_;
  std::size_t value_words_;
  KeyScatter bundles_;
  KeyScatter pairs_;
  bool has_given_up_ = false;

  // The stretch that is not yet written.
  KeyTable keys_;
  KeyShortcut shortcut_;
  std::vector<KeyId> ids_;
  std::vector<Word> values_;
};

}  // namespace pipec::rt
