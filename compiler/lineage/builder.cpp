#include "compiler/lineage/builder.h"

#include <utility>

namespace pipec::ir {

using PassingKind = Passing::Kind;

NativeCall::NativeCall(std::string symbol, Effects effects)
    : instruction_{.op = Op::kNative, .text = std::move(symbol), .effects = effects} {}

NativeCall& NativeCall::scalar(Reg value) {
  instruction_.passing.push_back({PassingKind::kScalar});
  instruction_.operands.push_back(value);
  return *this;
}

NativeCall& NativeCall::type(const rt::Type* type) {
  instruction_.passing.push_back({PassingKind::kType, type});
  return *this;
}

NativeCall& NativeCall::in(const rt::Type* type, const Regs& value) {
  instruction_.passing.push_back({PassingKind::kIn, type});
  instruction_.operands.append_range(value);
  return *this;
}

NativeCall& NativeCall::in_out(const rt::Type* type, const Regs& value) {
  instruction_.passing.push_back({PassingKind::kInOut, type});
  instruction_.operands.append_range(value);
  return *this;
}

NativeCall& NativeCall::out(const rt::Type* type) {
  instruction_.passing.push_back({PassingKind::kOut, type});
  return *this;
}

NativeCall& NativeCall::site() {
  instruction_.passing.push_back({PassingKind::kSite});
  instruction_.effects.fails = true;
  return *this;
}

NativeCall& NativeCall::operation(std::string name) {
  instruction_.operation = std::move(name);
  return *this;
}

NativeCall& NativeCall::returns(const rt::Type* leaf_type) {
  instruction_.passing.push_back({PassingKind::kReturned, leaf_type});
  return *this;
}

Instruction& Builder::add(Instruction instruction) {
  if (instruction.site.file == nullptr) instruction.site = site;
  return body_->emplace_back(std::move(instruction));
}

void Builder::add_all(std::vector<Instruction> instructions) {
  for (Instruction& instruction : instructions) add(std::move(instruction));
}

Reg Builder::compute(Op op, const rt::Type* result_type, Regs operands, std::int64_t number) {
  const Reg result = module.new_register(result_type);
  add({.op = op, .results = {result}, .operands = std::move(operands), .number = number});
  return result;
}

Reg Builder::compute(Op op, Regs operands) {
  const rt::Type* type = module.type_of(operands[0]);
  return compute(op, type, std::move(operands));
}

void Builder::perform(Op op, Regs operands) {
  add({.op = op, .operands = std::move(operands)});
}

Reg Builder::constant(const rt::Type* leaf_type, std::int64_t bits) {
  return compute(Op::kConstant, leaf_type, {}, bits);
}

Reg Builder::string(std::string text) {
  const Reg result = constant(string_type(), 0);
  body_->back().text = std::move(text);
  return result;
}

Regs Builder::zero(const rt::Type* type) {
  Regs zeros;
  for (const rt::Type::Leaf& leaf : type->leaves) zeros.push_back(constant(leaf.type, 0));
  return zeros;
}

void Builder::assign(const Regs& targets, const Regs& values) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    add({.op = Op::kCopy, .results = {targets[i]}, .operands = {values.at(i)}});
  }
}

Regs Builder::snapshot(const Regs& values) {
  Regs copies;
  for (const Reg value : values) copies.push_back(compute(Op::kCopy, {value}));
  return copies;
}

Reg Builder::offset(Reg address, Reg index, std::int64_t stride_words) {
  return compute(Op::kOffset, Module::kAddress, {address, index}, stride_words);
}

Reg Builder::item_address(Reg list, Reg index) {
  return offset(compute(Op::kItems, Module::kAddress, {list}), index, module.item_type(list)->words);
}

Regs Builder::read(Op op, const rt::Type* type, Reg address, const Regs& owner) {
  return add({.op = op,
              .results = module.new_registers(type),
              .operands = joined({address}, owner),
              .type = type})
      .results;
}

void Builder::store(const rt::Type* type, Reg address, const Regs& value, const Regs& owner) {
  add({.op = Op::kStore, .operands = joined(joined({address}, value), owner), .type = type});
}

Reg Builder::load_address(Reg address) {
  const Reg result = module.new_register(Module::kAddress);
  add({.op = Op::kLoad, .results = {result}, .operands = {address}, .type = int_type()});
  return result;
}

Regs Builder::item(Reg list, Reg index) {
  return add({.op = Op::kItem,
              .results = module.new_registers(module.item_type(list)),
              .operands = {list, index}})
      .results;
}

Reg Builder::push(Reg list, const Regs& item) {
  const Reg end = length(list);
  const Reg roomy = compute(Op::kReserve, {list, integer(1)});
  store(module.item_type(list), item_address(roomy, end), item, {roomy});
  return compute(Op::kSetLength, {roomy, compute(Op::kIncrement, {end})});
}

Regs Builder::detach(Regs value, const std::function<bool(const rt::Type*)>& wanted) {
  for (Reg& leaf : value) {
    if (module.is_reference(leaf) && wanted(module.type_of(leaf))) leaf = compute(Op::kDetach, {leaf});
  }
  return value;
}

Regs Builder::call(NativeCall& call) {
  Instruction& native = call.instruction_;
  for (const Passing& passing : native.passing) {
    if (passing.kind == PassingKind::kReturned) native.results.push_back(module.new_register(passing.type));
    if (passing.kind == PassingKind::kOut || passing.kind == PassingKind::kInOut) {
      native.results.append_range(module.new_registers(passing.type));
    }
  }
  return add(std::move(native)).results;
}

void Builder::fail(NativeCall& call) {
  this->call(call.site());
  perform(Op::kUnreachable, {});
}

Region Builder::region(Regs parameters, const Code& code) {
  Region region{.parameters = std::move(parameters)};
  std::vector<Instruction>* outer = std::exchange(body_, &region.body);
  const Span outer_site = site;
  if (code) code();
  body_ = outer;
  site = outer_site;
  return region;
}

void Builder::branch(Reg condition, const Code& then, const Code& otherwise) {
  Instruction instruction{.op = Op::kIf, .operands = {condition}};
  instruction.regions.push_back(region({}, then));
  instruction.regions.push_back(region({}, otherwise));
  add(std::move(instruction));
}

void Builder::block(Label label, const Code& code) {
  Instruction instruction{.op = Op::kBlock, .label = label};
  instruction.regions.push_back(region({}, code));
  add(std::move(instruction));
}

void Builder::loop(const Code& code) {
  Instruction instruction{.op = Op::kLoop};
  instruction.regions.push_back(region({}, code));
  add(std::move(instruction));
}

void Builder::exit(Label label) {
  add({.op = Op::kExit, .label = label});
}

void Builder::exit_unless(Reg condition, Label label) {
  branch(condition, nullptr, [&] { exit(label); });
}

void Builder::emit(Label label, Regs values) {
  add({.op = Op::kEmit, .operands = std::move(values), .label = label});
}

Instruction& Builder::count(Reg start, Reg end, const std::function<void(Reg index)>& code) {
  const Reg next = variable(start);
  const Label done = module.new_label();
  block(done, [&] {
    loop([&] {
      const Reg index = variable(next);
      exit_unless(test(Op::kLess, {index, end}), done);
      code(index);
      assign({next}, {compute(Op::kIncrement, {index})});
    });
  });
  return body_->back().regions[0].body[0];
}

std::optional<CountedLoop> as_counted_loop(const Instruction& block) {
  constexpr std::size_t kHead = 3;
  constexpr std::size_t kTail = 2;
  if (block.op != Op::kBlock || block.regions[0].body.size() != 1) return std::nullopt;
  const Instruction& loop = block.regions[0].body[0];
  if (loop.op != Op::kLoop || loop.regions[0].body.size() < kHead + kTail) return std::nullopt;
  const std::span<const Instruction> body = loop.regions[0].body;
  const Instruction& increment = body[body.size() - kTail];
  const bool is_counted = body[0].op == Op::kCopy && body[1].op == Op::kLess && body[2].op == Op::kIf &&
                          body[1].operands[0] == body[0].results[0] && increment.op == Op::kIncrement &&
                          increment.operands == body[0].results && body.back().results == body[0].operands;
  if (!is_counted) return std::nullopt;
  return CountedLoop{body[0].operands[0], body[0].results[0],
                     body.subspan(kHead, body.size() - kHead - kTail)};
}

void rewrite(Module& module, Region& region, const std::function<bool(Instruction&, Builder&)>& replace) {
  std::vector<Instruction> old = std::exchange(region.body, {});
  region.body.reserve(old.size());
  Builder builder(module, region.body);
  for (Instruction& instruction : old) {
    for (Region& inner : instruction.regions) rewrite(module, inner, replace);
    builder.site = instruction.site;
    if (instruction.op != Op::kNothing && !replace(instruction, builder)) builder.add(std::move(instruction));
  }
}

void replace_in_place(Module& module, Instruction& instruction, const std::function<void(Builder&)>& code) {
  Instruction block{.op = Op::kBlock,
                    .regions = std::vector<Region>(1),
                    .label = module.new_label(),
                    .site = instruction.site};
  Builder builder(module, block.regions[0].body, instruction.site);
  code(builder);
  instruction = std::move(block);
}

Instruction new_transform(Module& module, Reg input, const rt::Type* output_row) {
  Instruction transform{.op = Op::kTransform,
                        .results = {module.new_register(rt::Type::of(rt::Kind::kRdd, {output_row}))},
                        .operands = {input},
                        .regions = std::vector<Region>(3),
                        .label = module.new_label()};
  transform.regions[kStart].parameters = {module.new_register(int_type())};
  return transform;
}

Regs joined(Regs first, const Regs& second) {
  first.append_range(second);
  return first;
}

Regs slice(const Regs& regs, std::size_t first, std::size_t count) {
  const auto begin = regs.begin() + static_cast<std::ptrdiff_t>(first);
  return {begin, begin + static_cast<std::ptrdiff_t>(count)};
}

std::size_t first_leaf(const rt::Type* type, std::size_t field) {
  std::size_t first = 0;
  for (std::size_t i = 0; i < field; ++i) first += type->parts[i]->leaves.size();
  return first;
}

const rt::Type* tuple_of(const Module& module, const Regs& regs) {
  std::vector<const rt::Type*> types;
  for (const Reg reg : regs) types.push_back(module.type_of(reg));
  return rt::Type::of(types.empty() ? rt::Kind::kUnit : rt::Kind::kTuple, types);
}

}  // namespace pipec::ir
