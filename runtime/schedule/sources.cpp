// `parallelize` and `range`.
#include <algorithm>

#include "runtime/abi/entry_points.h"
#include "runtime/schedule/node.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

using Wide = __int128;

/// A known number of rows, cut as Spark cuts them.
class CountedSource : public Node {
 public:
  CountedSource(std::string label, const Type* row_type, Wide length, std::int64_t wanted_partitions,
                Site site)
      : Node(std::move(label), row_type, {}, site), length_(length), wanted_partitions_(wanted_partitions) {
    check_partition_count(wanted_partitions, site);
  }

  void plan() override {
    // Even a few rows are spread out, since each may stand for much work.
    constexpr Wide kFew = 32;
    constexpr Wide kMany = 1024;
    constexpr Wide kRowsEach = 1 << 18;
    const Wide automatic = std::clamp(length_ / kRowsEach, std::clamp<Wide>(length_, 1, kFew), kMany);
    partitions = static_cast<int>(wanted_partitions_ == kAutomatic ? automatic : wanted_partitions_);
  }

  Needs needs(int /*partition*/) const override { return {}; }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& /*task*/) override {
    const auto end = static_cast<std::uint64_t>(length_ * (partition + 1) / partitions);
    for (auto first = static_cast<std::uint64_t>(length_ * partition / partitions); first < end;) {
      const std::size_t count = std::min<std::uint64_t>(kBatchRows, end - first);
      if (!push_rows(first, count, sink)) return false;
      first += count;
    }
    return true;
  }

  std::int64_t estimated_bytes() const override {
    return static_cast<std::int64_t>(std::min<Wide>(length_ * row_type->words * sizeof(Word), INT64_MAX));
  }

 private:
  virtual bool push_rows(std::uint64_t first, std::size_t count, RowSink& sink) const = 0;

  Wide length_;
  std::int64_t wanted_partitions_;
};

class ListSource final : public CountedSource {
 public:
  ListSource(const Type* item, const Word* list, std::int64_t partitions, Site site)
      : CountedSource("parallelize", item, as_list(list).length(), partitions, site),
        list_(Type::of(Kind::kList, {item}), list) {}

  std::int64_t estimated_bytes() const override { return static_cast<std::int64_t>(list_.bytes()); }

 private:
  bool push_rows(std::uint64_t first, std::size_t count, RowSink& sink) const override {
    return sink.push({as_list(list_.words()).items() + first * row_type->words, count});
  }

  FrozenValue list_;
};

class RangeSource final : public CountedSource {
 public:
  RangeSource(std::int64_t start, std::int64_t end, std::int64_t step, std::int64_t partitions, Site site)
      : CountedSource("range", Type::of(Kind::kInt), length_of(start, end, step), partitions, site),
        start_(start),
        step_(step) {}

 private:
  static Wide length_of(Wide start, Wide end, Wide step) {
    return std::max<Wide>((end - start + step + (step > 0 ? -1 : 1)) / step, 0);
  }

  bool push_rows(std::uint64_t first, std::size_t count, RowSink& sink) const override {
    Word rows[kBatchRows];
    Word value = start_ + first * step_;
    for (std::size_t i = 0; i < count; ++i, value += step_) rows[i] = value;
    return sink.push({rows, count});
  }

  // Unsigned, so that the steps past the last row may wrap.
  const Word start_;
  const Word step_;
};

}  // namespace

extern "C" {

void pipe_rdd_parallelize(Reference* result, const Type* item, const Word* list, std::int64_t partitions,
                          Site site) {
  *result = make_rdd(std::make_shared<ListSource>(item, list, partitions, site));
}

void pipe_rdd_range(Reference* result, std::int64_t start, std::int64_t end, std::int64_t step,
                    std::int64_t partitions, Site site) {
  if (step == 0) throw JobError("the step of a range cannot be 0", site);
  *result = make_rdd(std::make_shared<RangeSource>(start, end, step, partitions, site));
}

}  // extern "C"

}  // namespace pipec::rt
