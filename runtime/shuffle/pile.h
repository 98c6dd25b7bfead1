// The reduce side's view of shuffled rows, and how it is cut into pieces whose tables fit in cache.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/memory/runs.h"
#include "runtime/shuffle/key_hash.h"

namespace pipec::rt {

/// Writes rows to the buckets that their keys pick.
class KeyScatter final : public RowSink {
 public:
  KeyScatter(const Type* row, const Type* key, Radix radix);

  bool push(Batch batch) override;
  /// The rows lie side by side, and their keys have these hashes.
  void add(KeyedRows rows, const KeyHash* hashes);
  RunsPtr finish() { return writer_.finish(); }

 private:
  const Type* row_;
  const Type* key_;
  Radix radix_;
  RunsWriter writer_;
};

/// All the rows of some range of hashes. They are of two sides: a join's left and right, or a combine's
/// states and raw values. The rows of a key are in their original order. A pile and its pieces serve one
/// thread.
class Pile {
 public:
  /// What a table needs for a row, besides the row.
  static constexpr std::size_t kRowOverhead = 8;

  struct Input {
    RunsPtr runs;
    int side;
  };

  /// Rows of one side and type that follow each other.
  class Part {
   public:
    int side() const { return side_; }
    const Type* type() const;
    /// Gives false if the sink stopped.
    bool read(RowSink& sink) const;
    void for_each(const std::function<void(KeyedRows)>& visit) const;

   private:
    friend Pile;
    struct Source;

    std::shared_ptr<Source> source_;
    BucketRange buckets_;
    int side_;
  };

  /// Adds some buckets of each input, after all rows so far.
  void append(const std::vector<Input>& inputs, BucketRange buckets);
  /// The same bucket of each part, counted from its first.
  Pile bucket(std::uint32_t index) const;

  const std::vector<Part>& parts() const { return parts_; }
  std::size_t rows(int side) const { return rows_[side]; }
  /// About the memory that a table of a side's rows takes. It depends on the rows alone.
  std::size_t weight(int side) const { return bytes_[side] + rows_[side] * kRowOverhead; }

  /// Gives false if the sink stopped.
  bool read(int side, RowSink& sink) const;
  /// `visit` is also given the type of the rows.
  void for_each(int side, const std::function<void(KeyedRows, const Type*)>& visit) const;

 private:
  void add(Part part, std::size_t rows, std::size_t bytes);

  std::vector<Part> parts_;
  std::size_t rows_[2] = {};
  std::size_t bytes_[2] = {};
};

/// A pile of at most this weight is never cut further.
inline constexpr std::size_t kHeaviestPile = 6 << 20;
/// What cutting aims at.
inline constexpr std::size_t kIdealPile = 1 << 20;

/// Visits a pile piece by piece, in the order of their hashes, scattering again any bucket that is too heavy.
/// A piece has few keys, but hot ones may give it any number of rows. The thresholds are constants, so the
/// pieces are the same under any memory budget.
struct PileCutter {
  const Type* key;
  /// The memory that `visit` needs for a pile if none of its keys is hot.
  std::function<std::size_t(const Pile&)> weigh;
  /// Gives false to stop.
  std::function<bool(const Pile&)> visit;
  /// Whether a bucket that seems heavy only for its hot keys is worth one cut, which may part them.
  bool parts_hot_keys = false;

  /// The parts of `pile` have the buckets of `radix`. Gives false if it was stopped.
  bool cut(const Pile& pile, Radix radix, std::size_t weight_bound = SIZE_MAX) const;
};

}  // namespace pipec::rt
