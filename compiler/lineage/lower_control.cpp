// Choices, loops, jumps and patterns.
#include "compiler/lineage/lowerer.h"

namespace pipec::ir {

void Join::arrive(Builder& builder, const Value& value) {
  if (!value_) {
    value_ = Value{builder.snapshot(value.leaves), value.closure};
  } else if (value.leaves.size() ==
             value_->leaves.size()) {  // They differ only where the value is discarded.
    builder.assign(value_->leaves, value.leaves);
  }
}

Value Join::value() const {
  if (!value_) throw Diverged{};
  return *value_;
}

void Lowerer::contain(const Builder::Code& code) {
  try {
    code();
  } catch (const Diverged&) {  // The region simply ends there.
  }
}

Region Lowerer::contained_region(const Regs& parameters, const Builder::Code& code) {
  return builder_.region(parameters, [&] { contain(code); });
}

void Lowerer::leave(Label label) {
  builder_.exit(label);
  throw Diverged{};
}

Value Lowerer::choose(Reg condition, const std::function<Value()>& then,
                      const std::function<Value()>& otherwise) {
  if (const auto known = known_truths_.find(condition); known != known_truths_.end()) {
    return known->second ? then() : otherwise();
  }
  Join join;
  builder_.branch(
      condition, [&] { contain([&] { join.arrive(builder_, then()); }); },
      [&] { contain([&] { join.arrive(builder_, otherwise()); }); });
  return join.value();
}

Value Lowerer::lower_branch(const typed::Expr& whole, const typed::Expr* branch) {
  const Value value = branch != nullptr ? lower(*branch) : Value{};
  return whole.type->kind == typed::TypeKind::kUnit ? Value{} : value;
}

Value Lowerer::lower(const typed::Expr& expr, const typed::If& node) {
  return choose(
      lower_leaf(*node.condition), [&] { return lower_branch(expr, node.then); },
      [&] { return lower_branch(expr, node.otherwise); });
}

Value Lowerer::lower(const typed::Expr& expr, const typed::Match& node) {
  const Value subject = lower(*node.subject);
  Join join;
  const Label matched = module_.new_label();
  const auto lower_arm = [&](const typed::Match::Arm& arm, Label mismatch) {
    match(*arm.pattern, subject, mismatch);
    if (arm.guard != nullptr && mismatch != 0) builder_.exit_unless(lower_leaf(*arm.guard), mismatch);
    join.arrive(builder_, lower_branch(expr, arm.body));
    builder_.exit(matched);
  };
  builder_.block(matched, [&] {
    for (const typed::Match::Arm& arm : node.arms) {
      // A match is exhaustive, so its last arm needs no test.
      const bool is_last = &arm == &node.arms.back();
      const Label label = module_.new_label();
      builder_.block(label, [&] { contain([&] { lower_arm(arm, is_last ? 0 : label); }); });
    }
  });
  return join.value();
}

void Lowerer::lower_loop_body(const typed::Expr& body, Label exit) {
  if (is_interactive_ && !body.span.file->is_library) {
    NativeCall check("pipe_check_interrupt", {.writes = true});
    builder_.call(check);
  }
  const Label next = module_.new_label();
  frame_->loops.push_back({exit, next});
  builder_.block(next, [&] { contain([&] { lower(body); }); });
  frame_->loops.pop_back();
}

Value Lowerer::lower(const typed::Expr&, const typed::For& node) {
  const Regs collection = lower(*node.collection).leaves;
  const rt::Type* type = concrete(node.collection->type);
  const Label exit = module_.new_label();
  const auto visit = [&](const Regs& item) {
    match(*node.pattern, {item});
    lower_loop_body(*node.body, exit);
  };
  builder_.block(exit, [&] {
    if (type->kind == rt::Kind::kOption) {
      builder_.branch(collection[0], [&] { visit(slice(collection, 1, collection.size() - 1)); });
    } else if (type->kind == rt::Kind::kList) {
      const Regs item = module_.new_registers(type->parts[0]);
      Instruction loop{.op = Op::kForEach, .operands = collection, .is_cold = frame_->is_rdd_operation};
      loop.regions.push_back(builder_.region(item, [&] { visit(item); }));
      builder_.add(std::move(loop));
    } else {
      for_each_entry(collection[0], exit, visit);
    }
  });
  return {};
}

void Lowerer::for_each_entry(Reg map, Label exit, const std::function<void(const Regs&)>& code) {
  const rt::Type* type = module_.type_of(map);
  const Reg null = builder_.constant(Module::kAddress, 0);
  const Reg previous = builder_.variable(null);
  builder_.loop([&] {
    const Reg entry = builder_.call(
        NativeCall("pipe_map_next").type(type).in(type, {map}).scalar(previous).returns(Module::kAddress))[0];
    builder_.branch(builder_.test(Op::kEqual, {entry, null}), [&] { builder_.exit(exit); });
    builder_.assign({previous}, {entry});
    code(builder_.read(Op::kLoad, rt::Type::of(rt::Kind::kTuple, type->parts), entry, {map}));
  });
}

Value Lowerer::lower(const typed::Expr&, const typed::While& node) {
  const Label exit = module_.new_label();
  const auto* literal = std::get_if<typed::Literal>(&node.condition->node);
  const bool is_endless = literal != nullptr && std::get<std::int64_t>(literal->value) != 0;
  const auto round = [&] {
    if (!is_endless) builder_.exit_unless(lower_leaf(*node.condition), exit);
    lower_loop_body(*node.body, exit);
  };
  Region loop = builder_.region({}, [&] { builder_.loop([&] { contain(round); }); });

  bool is_left = false;
  walk(loop, [&](const Instruction& inner) { is_left |= inner.op == Op::kExit && inner.label == exit; });
  builder_.block(exit, [&] { builder_.add_all(std::move(loop.body)); });
  if (!is_left) throw Diverged{};
  return {};
}

Value Lowerer::lower(const typed::Expr&, const typed::Jump& node) {
  if (node.kind == typed::Jump::Kind::kBreak) leave(frame_->loops.back().exit);
  if (node.kind == typed::Jump::Kind::kContinue) leave(frame_->loops.back().next);
  frame_->returned.arrive(builder_, node.value != nullptr ? lower(*node.value) : Value{});
  leave(frame_->return_label);
}

Value Lowerer::lower(const typed::Expr&, const typed::Bind& node) {
  match(*node.pattern, lower(*node.value));
  return {};
}

void Lowerer::bind(const typed::Variable* variable, const Value& value) {
  frame_->variables[variable] = variable->is_mutable ? Value{builder_.snapshot(value.leaves)} : value;
}

void Lowerer::match(const typed::Pattern& pattern, const Value& value, Label mismatch) {
  using Kind = typed::Pattern::Kind;
  const Regs& leaves = value.leaves;
  const auto require = [&](Reg condition) {
    if (mismatch != 0) builder_.exit_unless(condition, mismatch);
  };
  switch (pattern.kind) {
    case Kind::kIgnore:
      return;
    case Kind::kBind:
      return bind(pattern.variable, value);
    case Kind::kLiteral:
      return require(same_key(leaves, lower(*pattern.literal).leaves));
    case Kind::kNone:
      return require(builder_.compute(Op::kNot, {leaves[0]}));
    case Kind::kSome:
      require(leaves[0]);
      return match(*pattern.parts[0], {slice(leaves, 1, leaves.size() - 1)}, mismatch);
    case Kind::kTuple: {
      const rt::Type* type = concrete(pattern.type);
      for (std::size_t i = 0; i < pattern.parts.size(); ++i) {
        match(*pattern.parts[i], {slice(leaves, first_leaf(type, i), type->parts[i]->leaves.size())},
              mismatch);
      }
      return;
    }
    case Kind::kList:
      require(builder_.test(pattern.has_rest ? Op::kLessOrEqual : Op::kEqual,
                            {builder_.integer(std::ssize(pattern.parts)), builder_.length(leaves[0])}));
      for (std::int64_t i = 0; i < std::ssize(pattern.parts); ++i) {
        match(*pattern.parts[i], {builder_.item(leaves[0], builder_.integer(i))}, mismatch);
      }
  }
}

}  // namespace pipec::ir
