#include "runtime/shuffle/value_bundler.h"

#include <algorithm>
#include <utility>

#include "runtime/memory/strided.h"
#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kReviewRows = kBatchRows;
constexpr std::size_t kStretchRows = 32 << 10;
constexpr std::size_t kFewestRowsPerKey = 4;
/// So many keys may come before any has had time to come again.
constexpr std::size_t kKeysOnTrust = 1024;
constexpr std::size_t kMostKeyBytes = 1 << 20;

const Type* bundle_of(const Type* pair) {
  return Type::of(Kind::kTuple, {pair->parts[0], Type::of(Kind::kList, {pair->parts[1]})});
}

}  // namespace

ValueBundler::ValueBundler(const Type* pair, Radix radix)
    : pair_(pair),
      key_words_(pair->parts[0]->words),
      value_words_(pair->parts[1]->words),
      bundles_(bundle_of(pair), pair->parts[0], radix),
      pairs_(pair, pair->parts[0], radix),
      keys_(pair->parts[0], bundle_of(pair)->words) {}

bool ValueBundler::push(Batch batch) {
  const std::size_t stride = pair_->words;
  while (batch.count > 0 && !has_given_up_) {
    const std::size_t count = std::min(batch.count, kReviewRows - ids_.size() % kReviewRows);
    hold({batch.rows, stride, count});
    batch = {batch.rows + count * stride, batch.count - count};
    if (ids_.size() % kReviewRows == 0) review();
  }
  return pairs_.push(batch);
}

MapOutput ValueBundler::finish() {
  write_held();
  return {bundles_.finish(), pairs_.finish()};
}

void ValueBundler::hold(KeyedRows rows) {
  const std::size_t held = ids_.size();
  ids_.resize(held + rows.count);
  values_.resize(ids_.size() * value_words_);
  std::uint32_t founders[kBatchRows];
  shortcut_.insert(keys_, rows, ids_.data() + held, founders);
  copy_strided({values_.data() + held * value_words_, value_words_}, {rows.first + key_words_, rows.stride},
               rows.count, value_words_);
}

void ValueBundler::review() {
  const bool has_many_keys = keys_.size() > kKeysOnTrust + ids_.size() / kFewestRowsPerKey;
  if (has_many_keys || ids_.size() == kStretchRows || keys_.bytes() > kMostKeyBytes) write_held();
}

void ValueBundler::write_held() {
  has_given_up_ = keys_.size() > ids_.size() / kFewestRowsPerKey;
  has_given_up_ ? write_pairs() : write_bundles();
  keys_.clear();
  shortcut_.clear();
  ids_.clear();
}

void ValueBundler::write_bundles() {
  std::vector<std::size_t> cursors(keys_.size() + 1);
  for (const KeyId id : ids_) ++cursors[id];
  const Buffer grouped(ids_.size() * value_words_ * sizeof(Word));
  std::size_t start = 0;
  for (std::size_t id = 1; id < cursors.size(); ++id) {
    const std::size_t length = std::exchange(cursors[id], start);
    as_list(keys_.entry(id) + key_words_) = {{grouped.data<Word>() + start, length}};
    start += length * value_words_;
  }
  distribute_words({values_.data(), value_words_}, ids_, value_words_, cursors.data(), grouped.data<Word>());
  bundles_.push(keys_.entries());
}

void ValueBundler::write_pairs() {
  const std::size_t stride = pair_->words;
  std::vector<Word> rows(ids_.size() * stride);
  gather_words(rows.data(), stride, ids_.size(), key_words_,
               [&](std::size_t i) { return keys_.entry(ids_[i]); });
  copy_strided({rows.data() + key_words_, stride}, {values_.data(), value_words_}, ids_.size(), value_words_);
  pairs_.push({rows.data(), ids_.size()});
}

}  // namespace pipec::rt
