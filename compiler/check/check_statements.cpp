// Blocks, bindings, branches, loops and jumps.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"

namespace pipec::check {
namespace {

using ast::Kind;

bool diverges(const Expr* expr) {
  return expr->type->kind == TypeKind::kNever;
}

/// The type of an `if` or a `match` whose branches were all checked against `branch`.
const Type* type_of_choice(const Expectation& branch, bool all_diverge) {
  if (all_diverge) return TypeStore::plain(TypeKind::kNever);
  return branch.type != nullptr ? branch.type : TypeStore::plain(TypeKind::kUnit);
}

/// The checker makes every Binding, and completes those of a pattern once the pattern has been checked.
void for_each_binding(const Pattern& pattern, const std::function<void(Binding&)>& visit) {
  if (pattern.variable != nullptr)
    visit(*static_cast<Binding*>(const_cast<typed::Variable*>(pattern.variable)));
  for (const Pattern* part : pattern.parts) for_each_binding(*part, visit);
}

}  // namespace

const Expr* Checker::check_block(const Node& node, const Expectation& expected) {
  const Scope scope(*this);
  typed::Block block;
  for (const Node* statement : node.children) {
    block.statements.push_back(
        check(*statement, statement == node.children.back() ? expected : Expectation::discard()));
  }
  const Expr* last = block.statements.empty() ? nullptr : block.statements.back();
  const bool has_value = last != nullptr && (expected.use != Expectation::Use::kDiscard || diverges(last));
  return make(has_value ? last->type : plain(TypeKind::kUnit), node.span, std::move(block));
}

const Expr* Checker::check_binding(const Node& node, bool is_top_level) {
  const auto [attributes, pattern_node, annotation, value_node] = node.parts<4>();
  reject_attributes(node);
  const bool is_mutable = node.kind == Kind::kVar;
  const Type* declared = annotation != nullptr ? resolve_type(*annotation, !is_mutable) : nullptr;
  const bool allows_function = !is_mutable && declared == nullptr;
  const Expr* value =
      check(*value_node, allows_function ? Expectation::anything() : Expectation{declared, ", as annotated"});
  const Pattern* pattern =
      check_pattern(*pattern_node, declared != nullptr ? declared : value_type(value), true);
  for_each_binding(*pattern, [&](Binding& binding) {
    binding.is_mutable = is_mutable;
    if (binding.type->kind == TypeKind::kFunction) binding.function = region_of(value);
    if (is_top_level) binding.order = here_.region->order;
    note_variable(binding.span, binding, binding.type);
  });
  return make(plain(TypeKind::kUnit), node.span, typed::Bind{pattern, value});
}

Expectation Checker::expectation_for_branches(const Node& node, const Expectation& expected) {
  if (expected.use == Expectation::Use::kDiscard) return expected;
  const bool is_settled =
      expected.type != nullptr && expected.type->kind != TypeKind::kVariable && !expected.wants_function();
  return is_settled ? expected
                    : Expectation{types_.fresh(blamed(node.span)), ", like the branches before it"};
}

const Expr* Checker::check_if(const Node& node, const Expectation& expected) {
  const auto [condition, then, otherwise] = node.parts<3>();
  const Expectation branch =
      otherwise != nullptr ? expectation_for_branches(node, expected) : Expectation::discard();
  const typed::If choice{check_condition(*condition), check(*then, branch),
                         otherwise != nullptr ? check(*otherwise, branch) : nullptr};
  const bool is_never = otherwise != nullptr && diverges(choice.then) && diverges(choice.otherwise);
  return make(type_of_choice(branch, is_never), node.span, choice);
}

const Expr* Checker::check_match(const Node& node, const Expectation& expected) {
  const auto [subject, arms] = node.parts<2>();
  typed::Match match{check(*subject)};
  const Type* subject_type = value_type(match.subject);
  const Expectation branch = expectation_for_branches(node, expected);
  std::vector<const Pattern*> unguarded;
  bool patterns_are_sound = !holds(subject_type, TypeKind::kError);
  for (const Node* arm : arms->children) {
    const Scope scope(*this);
    const auto [pattern_node, guard, body] = arm->parts<3>();
    const std::size_t earlier_errors = diagnostics_.size();
    const Pattern* pattern = check_pattern(*pattern_node, subject_type, false);
    patterns_are_sound = patterns_are_sound && diagnostics_.size() == earlier_errors;
    if (guard == nullptr) unguarded.push_back(pattern);
    match.arms.push_back(
        {pattern, guard != nullptr ? check_condition(*guard) : nullptr, check(*body, branch)});
  }
  if (patterns_are_sound)
    require_coverage(unguarded, {node.span.file, node.span.begin, subject->span.end}, true);
  const bool is_never = std::ranges::all_of(match.arms, diverges, &typed::Match::Arm::body);
  return make(type_of_choice(branch, is_never), node.span, std::move(match));
}

/// Null if `for` cannot loop over the type.
const Type* Checker::element_type(const Type* collection) {
  switch (collection->kind) {
    case TypeKind::kList:
    case TypeKind::kSet:
      return collection->parts[0];
    case TypeKind::kMap:
      return types_.make(TypeKind::kTuple, collection->parts);
    case TypeKind::kOption:
      return here_.module->is_library ? collection->parts[0] : nullptr;
    case TypeKind::kParameter:
      return generic_of(collection).element;
    default:
      return nullptr;
  }
}

const Expr* Checker::check_for(const Node& node) {
  const auto [pattern_node, collection_node, body] = node.parts<3>();
  const Expr* collection = check(*collection_node);
  const Type* element = element_type(collection->type);
  if (element == nullptr && is_known(collection)) {
    const TypeKind kind = collection->type->kind;
    error(collection_node->span,
          fmt::format("`for` needs a List, a Set or a Map, but has `{}`", describe(collection->type)))
        .hint(kind == TypeKind::kRdd   ? "loop over `rows.collect()`, or use `rows.foreach(row => ...)`; a "
                                         "range to loop over is `0..n`"
              : kind == TypeKind::kInt ? "to count up to it, write `0..n`"
              : kind == TypeKind::kString ? "loop over its `chars()`, `words()` or `lines()`"
              : kind == TypeKind::kOption ? "take it apart with `match`, or loop over its `toList()`"
                                          : "");
  }
  const Scope scope(*this);
  const Pattern* pattern =
      check_pattern(*pattern_node, element != nullptr ? element : failed(node.span)->type, true);
  Loop loop;
  return make(plain(TypeKind::kUnit), node.span,
              typed::For{pattern, collection, check_loop_body(*body, loop)});
}

/// A `while true` with no `break` never ends, so it fits any type.
const Expr* Checker::check_while(const Node& node) {
  const auto [condition, body] = node.parts<2>();
  Loop loop;
  const typed::While checked{check_condition(*condition), check_loop_body(*body, loop)};
  const bool is_endless = condition->kind == Kind::kBool && condition->text == "true" && !loop.has_break;
  return make(plain(is_endless ? TypeKind::kNever : TypeKind::kUnit), node.span, checked);
}

const Expr* Checker::check_loop_body(const Node& body, Loop& loop) {
  Loop* outer_loop = std::exchange(here_.loop, &loop);
  const Expr* checked = check(body, Expectation::discard());
  here_.loop = outer_loop;
  return checked;
}

const Expr* Checker::check_condition(const Node& node) {
  return check(node, {plain(TypeKind::kBool), " as a condition"});
}

const Expr* Checker::check_jump(const Node& node) {
  using Jump = typed::Jump;
  if (node.kind != Kind::kReturn) {
    if (here_.loop == nullptr) {
      error(node.span, fmt::format("`{}` is not inside a loop", text_of(node.span)))
          .hint(here_.lambda_depth > 0 ? "a lambda cannot leave a loop around it; `return` leaves the lambda"
                                       : "");
    } else if (node.kind == Kind::kBreak) {
      here_.loop->has_break = true;
    }
    return make(plain(TypeKind::kNever), node.span,
                Jump{node.kind == Kind::kBreak ? Jump::Kind::kBreak : Jump::Kind::kContinue});
  }
  const Expectation result = here_.result;
  if (result.type == nullptr)
    error(node.span, "`return` is not inside a `fn` or a lambda")
        .hint("to stop the job with an error, call `fail(message)`");
  const Node* value = node.children[0];
  return make(plain(TypeKind::kNever), node.span,
              Jump{Jump::Kind::kReturn,
                   value != nullptr ? check(*value, result)
                                    : require(make(plain(TypeKind::kUnit), node.span, typed::Construct{}),
                                              result, node.span)});
}

/// A function whose result is known to be Unit discards its body's value.
const Expr* Checker::check_function_body(const Node& body, const Expectation& result) {
  const Expectation outer_result = std::exchange(here_.result, result);
  Loop* outer_loop = std::exchange(here_.loop, nullptr);
  const bool discards = result.type->kind == TypeKind::kUnit;
  const Expr* checked = check(body, discards ? Expectation::discard() : result);
  if (discards && checked->type->kind != TypeKind::kUnit)
    checked = make(result.type, body.span, typed::Block{{checked}});
  here_.result = outer_result;
  here_.loop = outer_loop;
  return checked;
}

}  // namespace pipec::check
