// Assignment. A change to a part of a `var` moves each value on the path out of its container, changes it and
// moves it back, so that nothing on the path is shared with itself and copied.
#include <algorithm>

#include "compiler/lineage/lowerer.h"

namespace pipec::ir {
namespace {

/// Visits the expressions that may give a choice or a block its value.
void for_each_outcome(const typed::Expr& expr, const std::function<void(const typed::Expr&)>& visit) {
  if (const auto* choice = std::get_if<typed::If>(&expr.node);
      choice != nullptr && choice->otherwise != nullptr) {
    for_each_outcome(*choice->then, visit);
    for_each_outcome(*choice->otherwise, visit);
  } else if (const auto* match = std::get_if<typed::Match>(&expr.node)) {
    for (const typed::Match::Arm& arm : match->arms) for_each_outcome(*arm.body, visit);
  } else if (const auto* block = std::get_if<typed::Block>(&expr.node);
             block != nullptr && !block->statements.empty()) {
    for_each_outcome(*block->statements.back(), visit);
  } else {
    visit(expr);
  }
}

}  // namespace

/// In `m[k] = m[k] + [x]` the List is shared with the Map until the old value has been taken out, so it is
/// appended to only then. Where the value is a choice, each branch does its own assigning.
Value Lowerer::lower(const typed::Expr&, const typed::Assign& node) {
  const std::vector<Value> indices = lower_indices(*node.place);
  const auto assign = [&, site = builder_.site](const typed::Expr& outcome) {
    const Unfinished finish = lower_up_to_appending(outcome);
    const ScopedChange whole(builder_.site, site);
    update(*node.place, indices, !node.is_compound, [&](const Regs& old) {
      const Regs value = finish();
      return node.is_compound ? Regs{arithmetic(node.op, old[0], value[0])} : value;
    });
  };
  if (indices.empty() || concrete(node.value->type)->is_plain()) {
    assign(*node.value);
  } else {
    for_each_outcome(*node.value, [&](const typed::Expr& outcome) { frame_->assigners[&outcome] = assign; });
    lower(*node.value);
  }
  return {};
}

std::vector<Value> Lowerer::lower_indices(const typed::Expr& place) {
  if (const auto* field = std::get_if<typed::FieldAccess>(&place.node)) return lower_indices(*field->object);
  const auto* index = std::get_if<typed::Index>(&place.node);
  if (index == nullptr) return {};
  std::vector<Value> indices = lower_indices(*index->object);
  indices.push_back(lower(*index->index));
  return indices;
}

void Lowerer::update(const typed::Expr& place, std::vector<Value> indices, bool may_add_key,
                     const Change& change) {
  if (const auto* use = std::get_if<typed::VariableUse>(&place.node)) {
    const Regs variable = frame_->variables.at(use->variable).leaves;
    builder_.assign(variable, change(builder_.snapshot(variable)));
    return;
  }
  if (const auto* field = std::get_if<typed::FieldAccess>(&place.node)) {
    const rt::Type* type = concrete(field->object->type);
    const std::size_t first = first_leaf(type, field->index);
    update(*field->object, std::move(indices), false, [&](Regs object) {
      const Regs changed = change(slice(object, first, type->parts[field->index]->leaves.size()));
      std::ranges::copy(changed, object.begin() + static_cast<std::ptrdiff_t>(first));
      return object;
    });
    return;
  }
  const Regs index = indices.back().leaves;
  indices.pop_back();
  const Span site_of_change = builder_.site;
  update(*std::get<typed::Index>(place.node).object, std::move(indices), false, [&](const Regs& object) {
    const ScopedChange checks(builder_.site, site_of(place));
    const auto change_in_place = [&](const Regs& old) {
      const ScopedChange changes(builder_.site, site_of_change);
      return change(old);
    };
    return Regs{module_.is(object[0], rt::Kind::kList)
                    ? update_item(object[0], index[0], change_in_place)
                    : update_entry(object[0], index, may_add_key, change_in_place)};
  });
}

Reg Lowerer::update_item(Reg list, Reg index, const Change& change) {
  const rt::Type* type = module_.item_type(list);
  builder_.perform(Op::kCheckIndex, {index, builder_.length(list)});
  const Reg unshared = builder_.compute(Op::kReserve, {list, builder_.integer(0)});
  const Reg address = builder_.item_address(unshared, index);
  builder_.store(type, address, change(builder_.read(Op::kTake, type, address, {unshared})), {unshared});
  return unshared;
}

Reg Lowerer::update_entry(Reg map, const Regs& key, bool may_add_key, const Change& change) {
  const rt::Type* type = module_.type_of(map);
  const Reg old_length = builder_.length(map);
  const Regs found = builder_.call(NativeCall("pipe_map_slot")
                                       .type(type)
                                       .in_out(type, {map})
                                       .in(type->parts[0], key)
                                       .returns(Module::kAddress));
  const Reg unshared = found[0];
  const Reg address = found[1];
  if (!may_add_key) {
    builder_.branch(builder_.test(Op::kLess, {old_length, builder_.length(unshared)}),
                    [&] { fail_for_key(type, key); });
  }
  const Regs old = builder_.read(Op::kTake, type->parts[1], address, {unshared});
  builder_.store(type->parts[1], address, change(old), {unshared});
  return unshared;
}

}  // namespace pipec::ir
