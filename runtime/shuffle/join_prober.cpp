#include "runtime/shuffle/join_prober.h"

#include <algorithm>
#include <utility>

#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/row_origin.h"
#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {

JoinProber::JoinProber(const JoinShape& shape, const Type* output, const Demand& demand, RowSink& sink)
    : shape_(shape),
      sink_(sink),
      absent_(output->words + 1),
      row_words_(output->words),
      rows_(kBatchRows * row_words_) {
  std::size_t offset = 0;
  std::size_t leaf = 0;
  const auto lay_out = [&](Column& column, const Type* type, bool is_optional) {
    column.has_flag = is_optional;
    column.offset = offset + (is_optional ? 1 : 0);
    offset = column.offset + type->words;
    leaf += is_optional ? 1 : 0;
    for (const std::size_t end = leaf + type->leaves.size(); leaf < end; ++leaf) {
      if (demand.uses(leaf)) column.words = type->words;
    }
  };
  lay_out(key_, shape.key, false);
  for (const int side : {kLeftSide, kRightSide})
    lay_out(values_[side], shape.values[side], shape.is_optional(side));
}

void JoinProber::start(const GroupTable& table, int built_side) {
  table_ = &table;
  built_side_ = built_side;
  matched_.assign(shape_.keeps[built_side] ? table.keys().size() + 1 : 0, 0);
}

bool JoinProber::push(Batch batch) {
  const std::size_t stride = shape_.key->words + shape_.values[1 - built_side_]->words;
  return for_each_slice(batch, stride, [&](KeyedRows rows) { return probe(rows) && flush(); });
}

bool JoinProber::probe(KeyedRows rows) {
  KeyId* const ids = ids_.data();
  table_->keys().find(rows, ids);
  if (!matched_.empty()) {
    std::uint8_t* const matched = matched_.data();
    for (std::size_t row = 0; row < rows.count; ++row) matched[ids[row]] = 1;
  }
  if (table_->is_unique() || !shape_.gives_matches) {
    pair_unique(rows, ids);
    return true;
  }

  const List no_match{{absent_.data(), shape_.keeps[1 - built_side_] ? Word{1} : Word{0}}};
  for (std::size_t row = 0; row < rows.count; ++row) {
    if (!pair_all(rows[row], rows[row] + shape_.key->words,
                  ids[row] != 0 ? table_->values(ids[row]) : no_match)) {
      return false;
    }
  }
  return true;
}

/// Each row gives at most one, so there is room for all, and the loop needs no branch.
void JoinProber::pair_unique(KeyedRows rows, const KeyId* ids) {
  const std::size_t gives[2] = {shape_.keeps[1 - built_side_], shape_.gives_matches};
  const std::size_t key_words = shape_.key->words;
  const Word* const absent = absent_.data();
  const Word* const first_match = table_->values(table_->keys().size() > 0 ? 1 : 0).items();
  const std::size_t match_words = shape_.values[built_side_]->words;
  const Word** const keys = key_.sources.data();
  const Word** const probed_values = probed().sources.data();
  const Word** const built_values = built().sources.data();
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows.count; ++row) {
    const bool is_match = ids[row] != 0;
    const Word* const match = first_match + (ids[row] - KeyId{is_match}) * match_words;
    keys[count] = rows[row];
    probed_values[count] = rows[row] + key_words;
    built_values[count] = __builtin_unpredictable(is_match) ? match : absent;
    count += gives[static_cast<int>(is_match)];
  }
  pending_ = count;
}

bool JoinProber::pair_all(const Word* key, const Word* probe_value, const List& matches) {
  const std::size_t words = shape_.values[built_side_]->words;
  const Word* match = matches.items();
  for (std::int64_t left = matches.length(); left > 0; --left, match += words) {
    key_.sources[pending_] = key;
    probed().sources[pending_] = probe_value;
    built().sources[pending_] = match;
    if (++pending_ == kBatchRows) {
      pipe_check_interrupt();
      if (!flush()) return false;
    }
  }
  return true;
}

bool JoinProber::finish() {
  for (KeyId id = 1; id < matched_.size(); ++id) {
    if (matched_[id] == 0 && !pair_all(table_->keys().entry(id), absent_.data(), table_->values(id)))
      return false;
  }
  return flush();
}

bool JoinProber::flush() {
  const std::size_t count = std::exchange(pending_, 0);
  if (count == 0) return true;
  const std::size_t stride = row_words_;
  for (const Column* column : {&key_, &values_[kLeftSide], &values_[kRightSide]}) {
    Word* const first = rows_.data() + column->offset;
    const Word* const* sources = column->sources.data();
    if (column->words > 0)
      gather_words(first, stride, count, column->words, [=](std::size_t i) { return sources[i]; });
    if (!column->has_flag) continue;
    const Word* const absent = absent_.data();
    for (std::size_t i = 0; i < count; ++i) (first - 1)[i * stride] = static_cast<Word>(sources[i] != absent);
  }
  return push_without_origin(sink_, {rows_.data(), count});
}

}  // namespace pipec::rt
