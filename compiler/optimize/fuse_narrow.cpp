#include <algorithm>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/splice.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// A longer row loop gains nothing over two, and LLVM's time grows faster than its length.
constexpr std::size_t kMaxFusedSize = 1'500;

bool can_fuse(const Module& module, const Usage& usage, const Instruction& producer,
              const Instruction& consumer) {
  const Usage::Register& between = usage.of(producer.results[0]);
  if (between.uses.size() != 1 || !producer.regions[kFinish].body.empty()) return false;
  // A node counts each row once, so one that counts must not be made anew in each round of a loop.
  const bool is_repeated = between.uses[0].scope != between.assignments[0].scope;
  if (is_repeated && effects_of(module, producer.regions[kStep]).acts) return false;
  return size_of(producer.regions[kStep]) + size_of(consumer.regions[kStep]) <= kMaxFusedSize &&
         is_worth_splicing(producer.regions[kStep], producer.label, consumer.regions[kStep]);
}

void fuse(Module& module, Instruction& producer, Instruction& consumer) {
  splice(module, producer.regions[kStep], producer.label, std::move(consumer.regions[kStep]),
         [&](Reg reg) { return std::ranges::contains(consumer.state, reg); });
  consumer.regions[kStep] = std::move(producer.regions[kStep]);

  Region& start = consumer.regions[kStart];
  Builder builder(module, start.body, producer.site);
  builder.assign(producer.regions[kStart].parameters, start.parameters);
  builder.add_all(std::move(producer.regions[kStart].body));

  consumer.operands = producer.operands;
  consumer.state.append_range(producer.state);
  if (!producer.operation.empty()) {
    if (consumer.operation.empty()) {
      consumer.operation = producer.operation;
    } else if (producer.operation != consumer.operation || producer.site.end != consumer.site.end) {
      consumer.operation = producer.operation + " > " + consumer.operation;
    }
    consumer.site = producer.site;
  }
  producer = {};
}

}  // namespace

void fuse_narrow(Module& module) {
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    walk_and_edit(function.region, [&](Instruction& consumer) {
      if (consumer.op != Op::kTransform) return;
      Instruction* producer = usage.definition(consumer.operands[0], Op::kTransform);
      if (producer != nullptr && can_fuse(module, usage, *producer, consumer))
        fuse(module, *producer, consumer);
    });
  }
  simplify(module);
}

}  // namespace pipec::ir
