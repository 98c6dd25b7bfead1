#include "compiler/lineage/builder.h"
#include "compiler/optimize/call_graph.h"
#include "compiler/optimize/passes.h"
#include "runtime/abi/entry_points.h"

namespace pipec::ir {
namespace {

// Calling the runtime on each entry would double the cost of a small function. So it is called only while the
// stack passes through one zone in each period, which frames that are small enough cannot step over.
constexpr std::int64_t kPeriodBytes = rt::kStackReserve / 4;
constexpr std::int64_t kZoneBytes = 64 << 10;
constexpr std::size_t kMostInstructions = kZoneBytes / 32;

Reg is_in_zone(Builder& builder) {
  const Reg here =
      builder.compute(Op::kReinterpret, int_type(), {builder.compute(Op::kScratch, Module::kAddress, {}, 1)});
  return builder.test(Op::kLess, {builder.compute(Op::kAnd, {here, builder.integer(kPeriodBytes - 1)}),
                                  builder.integer(kZoneBytes)});
}

}  // namespace

void guard_recursion(Module& module) {
  const CallGraph graph(module);
  std::size_t instructions = 0;
  for (std::size_t i = 1; i < module.functions.size(); ++i)
    instructions += size_of(module.functions[i].region);

  for (const std::size_t index : graph.callees_first) {
    if (!graph.closes_cycle[index]) continue;
    Function& function = module.functions[index];
    std::vector<Instruction> rest = std::exchange(function.region.body, {});
    Builder builder(module, function.region.body, function.site);
    builder.branch(instructions <= kMostInstructions ? is_in_zone(builder) : builder.boolean(true),
                   [&] { builder.call(NativeCall("pipe_check_stack").site()); });
    builder.add_all(std::move(rest));
  }
}

}  // namespace pipec::ir
