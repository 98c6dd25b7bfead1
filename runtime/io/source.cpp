#include "runtime/io/source.h"

#include "runtime/io/support.h"
#include "runtime/schedule/jobs.h"
#include "runtime/schedule/outside_rows.h"

namespace pipec::rt {
namespace {

class SourceNode final : public Node, public OutsideRows {
 public:
  SourceNode(std::string label, const Type* row_type, std::unique_ptr<Source> source, Site site)
      : Node(std::move(label), row_type, {}, site), source_(std::move(source)) {}

  void plan() override {
    at_site(site, [&] { partitions = source_->plan(decide([&](bool) { return source_->survey(); })); });
  }

  Needs needs(int) const override { return {}; }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    // An empty finding is enough to have `review` called, unless the task's findings are dropped.
    if (task.guesses == Task::Guesses::kHarmless) task.guesses = Task::Guesses::kReviewed;
    task.report_finding(*this, {});
    return at_site(site, [&] { return source_->read(partition, demand, sink); });
  }

  bool review(std::span<const std::string> /*findings*/) override {
    at_site(site, [&] { source_->end_stage(); });
    return true;
  }

  std::int64_t estimated_bytes() const override { return source_->estimated_bytes(); }

 private:
  std::unique_ptr<Source> source_;
};

}  // namespace

Reference make_source_rdd(std::string label, const Type* row_type, std::unique_ptr<Source> source,
                          Site site) {
  return make_rdd(std::make_shared<SourceNode>(std::move(label), row_type, std::move(source), site));
}

}  // namespace pipec::rt
