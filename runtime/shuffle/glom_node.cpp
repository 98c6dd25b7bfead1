// A partition as one row, on which `glom` and `mapPartitions` rest.
#include <array>
#include <memory>

#include "runtime/memory/list_builder.h"
#include "runtime/schedule/node.h"

namespace pipec::rt {
namespace {

class GlomNode final : public Node {
 public:
  GlomNode(const NodePtr& parent, Site site)
      : Node("glom",
             Type::of(Kind::kTuple, {Type::of(Kind::kInt), Type::of(Kind::kList, {parent->row_type})}),
             {parent}, site) {}

  void plan() override { partitions = parents[0]->partitions; }

  Needs needs(int partition) const override { return {.parents = {{parents[0].get(), partition}}}; }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    ListBuilder builder(parents[0]->row_type);
    task.read(*parents[0], partition, Demand(), builder);
    const List rows = builder.finish();
    const std::array<Word, 3> row = {Word(partition), reinterpret_cast<Word>(rows.data), rows.size_and_flags};
    return sink.push({row.data(), 1});
  }
};

}  // namespace

extern "C" void pipe_rdd_glom(Reference* result, const Type* /*row*/, const Reference* rows, Site site) {
  *result = make_rdd(std::make_shared<GlomNode>(node_of(*rows), site));
}

}  // namespace pipec::rt
