#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/batch_loop.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/segment_facts.h"
#include "compiler/optimize/usage.h"
#include "runtime/abi/kernel.h"

namespace pipec::ir {
namespace {

using Constants = std::unordered_map<Reg, Instruction>;
using Field = decltype(Data::fields)::value_type;

constexpr std::int64_t kNull = 0;

bool is_shallow(const rt::Type* reference) {
  return !is_deep(reference);
}

/// What the kernels of one lineage node have in common: the values that they take from around it.
class Outliner {
 protected:
  Outliner(Builder& builder, Instruction& node, const Constants& constants, std::vector<Function>& kernels)
      : builder_(builder), module_(builder.module), node_(node), constants_(constants), kernels_(kernels) {
    for (const Reg reg : free_registers(node.regions)) {
      if (!std::ranges::contains(node.state, reg))
        (constants.contains(reg) ? copied_ : captured_).push_back(reg);
    }
  }

  /// Adds a function, in registers of its own.
  Field add_kernel(std::string_view part, const Regs& parameters, const Builder::Code& code) {
    const Region region = builder_.region(parameters, [&] {
      code();
      builder_.perform(Op::kReturn, {});
    });
    const std::string name = fmt::format("{}.{}", node_.operation.empty() ? "check" : node_.operation, part);
    kernels_.push_back(
        {.name = name, .site = node_.site, .region = cloned(module_, region, [](Reg) { return true; })});
    return Data::FunctionAddress{module_.functions.size() + kernels_.size() - 1};
  }

  void load_captures(Reg address) {
    for (const Reg reg : copied_) builder_.add(constants_.at(reg));
    builder_.assign(captured_, builder_.read(Op::kLoad, capture_type(), address));
  }

  const rt::Type* capture_type() const { return tuple_of(module_, captured_); }

  Reg address_parameter() { return module_.new_register(Module::kAddress); }

  Reg add_data(std::vector<Field> fields) {
    module_.data.push_back({std::move(fields)});
    return builder_.compute(Op::kData, Module::kAddress, {}, std::ssize(module_.data) - 1);
  }

  Field add_array(std::vector<Field> items) {
    if (items.empty()) return kNull;
    module_.data.push_back({std::move(items)});
    return Data::DataAddress{module_.data.size() - 1};
  }

  Builder& builder_;
  Module& module_;
  Instruction& node_;
  const Constants& constants_;
  std::vector<Function>& kernels_;
  Regs captured_;
  Regs copied_;  // Constants, which the kernels make for themselves.
};

class SegmentOutliner : Outliner {
 public:
  SegmentOutliner(Builder& builder, Instruction& node, const Constants& constants,
                  std::vector<Function>& kernels)
      : Outliner(builder, node, constants, kernels),
        output_(module_.item_type(node.results[0])),
        state_(tuple_of(module_, node.state)) {}

  void run() {
    const SegmentFacts facts = facts_of(module_, node_);
    notes_input_row_ = !facts.keeps_rows && effects_of(module_, node_.regions[kStep]).fails;
    const auto [start, step, finish] = outline_parts();
    const Field conditions = describe_conditions(facts);
    const Field origins = add_array({facts.origins.begin(), facts.origins.end()});
    const Reg plan = add_data({start, step, finish, node_.operation.empty() ? "check" : node_.operation,
                               facts.examined_leaves, origins, conditions, std::ssize(facts.conditions),
                               std::int64_t{node_.takes_columns}, std::int64_t{facts.keeps_keys},
                               std::int64_t{facts.keeps_rows}, std::int64_t{facts.has_effects}});
    builder_.assign(node_.results, builder_.call(NativeCall("pipe_rdd_segment")
                                                     .out(module_.type_of(node_.results[0]))
                                                     .in(module_.type_of(node_.operands[0]), node_.operands)
                                                     .scalar(plan)
                                                     .type(output_)
                                                     .type(state_)
                                                     .type(capture_type())
                                                     .in(capture_type(), captured_)
                                                     .site()));
  }

 private:
  std::array<Field, 3> outline_parts() {
    const Reg input = address_parameter();
    const Reg count = module_.new_register(int_type());
    return {
        node_.regions[kStart].body.empty()
            ? Field(kNull)
            : add_part("start", {},
                       [&] {
                         run_region(kStart, builder_.read(Op::kLoad, int_type(),
                                                          field(offsetof(rt::SegmentFrame, partition))));
                       }),
        add_part("step", {input, count}, [&] { run_step(input, count); }),
        node_.regions[kFinish].body.empty() ? Field(kNull)
                                            : add_part("finish", {}, [&] { run_region(kFinish, {}); }),
    };
  }

  void run_step(Reg input, Reg count) {
    loop_over_batch(builder_, node_, input, count, [&](Reg index) {
      if (notes_input_row_) builder_.store(int_type(), field(offsetof(rt::SegmentFrame, input_row)), {index});
      run_region(kStep, {});
    });
  }

  Field add_part(std::string_view part, const Regs& parameters, const Builder::Code& code) {
    return add_kernel(part, joined({frame_}, parameters), [&] {
      load_captures(builder_.load_address(field(offsetof(rt::SegmentFrame, captures))));
      const Reg state = builder_.load_address(field(offsetof(rt::SegmentFrame, state)));
      builder_.assign(node_.state, builder_.read(Op::kTake, state_, state));
      load_cursor();
      builder_.block(stopped_, code);
      builder_.store(state_, state, builder_.detach(node_.state, is_shallow));
    });
  }

  void run_region(TransformPart part, const Regs& arguments) {
    Region& region = node_.regions[part];
    rewrite(module_, region, [&](Instruction& emit, Builder& inner) {
      if (emit.op != Op::kEmit || emit.label != node_.label) return false;
      inner.add_all(builder_.region({}, [&] { write_row(emit.operands); }).body);
      return true;
    });
    builder_.assign(region.parameters, arguments);
    builder_.add_all(std::move(region.body));
  }

  void write_row(const Regs& row) {
    if (!output_->is_plain()) {
      for (const Reg leaf : row) {
        if (!module_.is_reference(leaf)) continue;
        builder_.assign({flags_}, {builder_.compute(
                                      Op::kOr, {flags_, builder_.compute(Op::kFlags, int_type(), {leaf})})});
      }
      builder_.store(int_type(), field(offsetof(rt::SegmentFrame, row_flags)), {flags_});
    }
    builder_.store(output_, cursor_, row);
    builder_.assign({cursor_}, {builder_.offset(cursor_, std::max(output_->words, 1))});
    builder_.store(int_type(), field(offsetof(rt::SegmentFrame, cursor)), {cursor_});
    builder_.branch(builder_.test(Op::kEqual, {cursor_, limit_}), [&] {
      const Regs wants_more =
          builder_.call(NativeCall("pipe_flush_rows", {.writes = true}).scalar(frame_).returns(bool_type()));
      builder_.exit_unless(wants_more[0], stopped_);
      load_cursor();
    });
  }

  void load_cursor() {
    builder_.assign({flags_},
                    builder_.read(Op::kLoad, int_type(), field(offsetof(rt::SegmentFrame, row_flags))));
    builder_.assign({cursor_, limit_}, {builder_.load_address(field(offsetof(rt::SegmentFrame, cursor))),
                                        builder_.load_address(field(offsetof(rt::SegmentFrame, limit)))});
  }

  Reg field(std::size_t offset) {
    return builder_.offset(frame_, static_cast<std::int64_t>(offset / sizeof(rt::Word)));
  }

  /// The runtime finds each operand among the captures, so constants are added to those, after the kernels'
  /// own.
  Field describe_conditions(const SegmentFacts& facts) {
    Data conditions;
    for (const auto& [leaf, comparison, operand] : facts.conditions) {
      auto index = std::ranges::find(captured_, operand) - captured_.begin();
      if (index == std::ssize(captured_)) {
        Instruction constant = constants_.at(operand);
        constant.results = {module_.new_register(module_.type_of(operand))};
        captured_.push_back(builder_.add(std::move(constant)).results[0]);
      }
      conditions.fields.insert(conditions.fields.end(),
                               {static_cast<std::int64_t>(leaf), static_cast<std::int64_t>(comparison),
                                std::int64_t{capture_type()->offsets[index]}});
    }
    return add_array(std::move(conditions.fields));
  }

  const rt::Type* output_;
  const rt::Type* state_;
  bool notes_input_row_ = false;
  const Reg frame_ = address_parameter();
  const Reg cursor_ = address_parameter();
  const Reg limit_ = address_parameter();
  const Reg flags_ = module_.new_register(int_type());
  const Label stopped_ = module_.new_label();
};

class CombineOutliner : Outliner {
 public:
  CombineOutliner(Builder& builder, Instruction& node, const Constants& constants,
                  std::vector<Function>& kernels)
      : Outliner(builder, node, constants, kernels),
        value_(module_.item_type(node.operands[0])->parts[1]),
        state_(module_.item_type(node.results[0])->parts[1]) {}

  void run() {
    const Field create = add_update("create", kCreate, value_);
    const Field merge = add_update("merge", kMerge, state_);
    const Field add = node_.adds_by_merging ? merge : add_update("add", kAddValue, value_);
    builder_.assign(node_.results,
                    builder_.call(NativeCall("pipe_rdd_combine")
                                      .out(module_.type_of(node_.results[0]))
                                      .in(module_.type_of(node_.operands[0]), {node_.operands[0]})
                                      .scalar(add_data({create, add, merge, node_.operation}))
                                      .type(module_.item_type(node_.results[0]))
                                      .type(capture_type())
                                      .in(capture_type(), captured_)
                                      .scalar(builder_.boolean(node_.is_exact))
                                      .scalar(node_.operands[1])
                                      .site()));
  }

 private:
  Field add_update(std::string_view name, CombinePart part, const rt::Type* value_type) {
    const Reg captures = address_parameter();
    const Reg states = address_parameter();
    const Reg values = address_parameter();
    const Reg count = module_.new_register(int_type());
    return add_kernel(name, {captures, states, values, count}, [&] {
      load_captures(captures);
      builder_.count(builder_.integer(0), count, [&](Reg index) {
        const Reg state = builder_.load_address(builder_.offset(states, index, 1));
        const Regs value =
            builder_.read(Op::kLoad, value_type, builder_.load_address(builder_.offset(values, index, 1)));
        update(node_.regions[part], state,
               part == kCreate ? value : joined(builder_.read(Op::kTake, state_, state), value),
               part == kCreate);
      });
    });
  }

  void update(Region& region, Reg state, const Regs& arguments, bool is_new) {
    // If the function fails, the runtime releases the state, so it must be valid by then.
    if (is_new && !state_->is_plain()) builder_.store(state_, state, builder_.zero(state_));
    builder_.assign(region.parameters, arguments);
    for (Instruction& instruction : region.body) {
      if (instruction.op == Op::kReturn) {
        builder_.store(state_, state, builder_.detach(instruction.operands, is_shallow));
      } else {
        builder_.add(std::move(instruction));
      }
    }
  }

  const rt::Type* value_;
  const rt::Type* state_;
};

}  // namespace

void outline_kernels(Module& module) {
  std::vector<Function> kernels;
  for (Function& function : module.functions) {
    Region& region = function.region;
    Constants constants;
    walk(region, [&](const Instruction& instruction) {
      if (instruction.op == Op::kConstant) constants[instruction.results[0]] = instruction;
    });
    rewrite(module, region, [&](Instruction& node, Builder& builder) {
      if (node.op == Op::kTransform) SegmentOutliner(builder, node, constants, kernels).run();
      if (node.op == Op::kCombine) CombineOutliner(builder, node, constants, kernels).run();
      return node.op == Op::kTransform || node.op == Op::kCombine;
    });
  }
  module.functions.append_range(kernels);
}

}  // namespace pipec::ir
