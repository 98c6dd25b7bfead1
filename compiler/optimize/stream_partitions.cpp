#include <algorithm>
#include <span>
#include <unordered_set>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

Region region_of(std::span<const Instruction> instructions) {
  return {.body = {instructions.begin(), instructions.end()}};
}

std::unordered_set<Reg> assigned_in(const Region& region) {
  std::unordered_set<Reg> assigned;
  walk(region, [&](const Instruction& instruction) { assigned.insert_range(instruction.results); });
  return assigned;
}

/// Cuts the work on a whole partition into what comes before its one loop, that loop's body, and what comes
/// after.
class Streamer {
 public:
  Streamer(Module& module, Instruction& consumer) : module_(module), consumer_(consumer) {}

  bool cut() {
    Region& whole = consumer_.regions[kStep];
    const Reg rows = whole.parameters[1];
    const auto loop = std::ranges::find_if(whole.body, [&](const Instruction& top) {
      return top.op == Op::kForEach && top.operands[0] == rows;
    });
    if (loop == whole.body.end() || !is_closed(*loop) || Usage(whole).of(rows).uses.size() != 1) return false;

    partition_ = whole.parameters[0];
    before_ = region_of({whole.body.begin(), loop});
    body_ = loop->regions[0];
    after_ = region_of({loop + 1, whole.body.end()});
    find_state();
    const auto is_address = [&](Reg reg) { return module_.type_of(reg) == Module::kAddress; };
    return count_jumps(before_, Op::kEmit, consumer_.label) == 0 && std::ranges::none_of(state_, is_address);
  }

  void rewrite(Reg input) {
    Region& start = consumer_.regions[kStart];
    Builder first(module_, start.body, consumer_.site);
    first.assign({partition_}, start.parameters);
    first.add_all(std::move(before_.body));

    // A row now lasts only for its batch, and `outline_kernels` detaches only the top of a state.
    const std::unordered_set<Reg> assigned = assigned_in(body_);
    const bool may_keep_rows = std::ranges::any_of(
        state_, [&](Reg reg) { return assigned.contains(reg) && is_deep(module_.type_of(reg)); });
    const Regs row = module_.new_registers(module_.item_type(input));
    consumer_.state.append_range(state_);
    consumer_.regions[kStep] = with_constants(row, [&](Builder& builder) {
      builder.assign(body_.parameters, builder.detach(row, [&](const rt::Type*) { return may_keep_rows; }));
      builder.add_all(std::move(body_.body));
    });
    consumer_.regions[kFinish] = with_constants({}, [&](Builder& builder) {
      builder.add_all(std::move(after_.body));
      builder.add_all(std::move(consumer_.regions[kFinish].body));
    });
    consumer_.operands = {input};
  }

 private:
  void find_state() {
    std::unordered_set<Reg> declared = assigned_in(before_);
    declared.insert(partition_);
    for (const Reg reg : consumer_.state) declared.erase(reg);
    for (const Instruction& constant : before_.body) {
      if (constant.op != Op::kConstant) continue;
      declared.erase(constant.results[0]);
      constants_.push_back(constant);
    }
    for (const Region* later : {&body_, &after_}) {
      walk(*later, [&](const Instruction& instruction) {
        for (const Reg reg : joined(instruction.operands, instruction.results)) {
          if (declared.erase(reg) > 0) state_.push_back(reg);
        }
      });
    }
  }

  Region with_constants(const Regs& parameters, const std::function<void(Builder&)>& code) {
    Region region{.parameters = parameters};
    Builder builder(module_, region.body, consumer_.site);
    builder.add_all(constants_);
    code(builder);
    return cloned_with_own_registers(module_, region,
                                     [&](Reg reg) { return std::ranges::contains(consumer_.state, reg); });
  }

  Module& module_;
  Instruction& consumer_;
  Reg partition_ = 0;
  Region before_;
  Region body_;
  Region after_;
  Regs state_;
  std::vector<Instruction> constants_;
};

}  // namespace

void stream_partitions(Module& module) {
  bool has_changed = false;
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    walk_and_edit(function.region, [&](Instruction& consumer) {
      if (consumer.op != Op::kTransform) return;
      Instruction* glom = usage.only_producer(consumer, {"pipe_rdd_glom"});
      if (glom == nullptr) return;
      Streamer streamer(module, consumer);
      if (!streamer.cut()) return;
      streamer.rewrite(std::exchange(*glom, {}).operands[0]);
      has_changed = true;
    });
  }
  if (!has_changed) return;
  simplify(module);
  fuse_narrow(module);
  fuse_lists(module);
}

}  // namespace pipec::ir
