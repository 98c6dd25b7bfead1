// The way into every expression, and those that make or take apart plain values.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"
#include "compiler/check/foreign_names.h"
#include "compiler/support/spelling.h"

namespace pipec::check {
namespace {

using ast::Kind;

/// A function whose result is not declared is checked from within its first call, so this counts through
/// calls.
constexpr int kMaxDepth = 2100;

std::optional<std::int64_t> parse_integer(std::string digits) {
  const std::size_t start = digits.starts_with('-') ? 1 : 0;
  const bool is_hex = digits.size() > start + 1 && (digits[start + 1] == 'x' || digits[start + 1] == 'X');
  if (is_hex) digits.erase(start, 2);
  std::int64_t value = 0;
  const auto [end, failure] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, is_hex ? 16 : 10);
  return failure == std::errc() ? std::optional(value) : std::nullopt;
}

std::string hint_for_mismatch(const Expr& found, const Type* wanted) {
  const TypeKind from = found.type->kind;
  const TypeKind to = wanted->kind;
  const auto wraps = [](const Type* outer, TypeKind kind, const Type* inner) {
    return outer->kind == kind && could_match(outer->parts[0], inner);
  };
  if (const auto* branch = std::get_if<typed::If>(&found.node);
      branch != nullptr && branch->otherwise == nullptr) {
    return "an `if` without `else` has no value; add the `else`";
  }
  if (std::holds_alternative<typed::While>(found.node) || std::holds_alternative<typed::For>(found.node)) {
    return "a loop that can end has no value; follow it with one, or with `fail(message)`";
  }
  if (std::holds_alternative<typed::Assign>(found.node) && to == TypeKind::kBool) return "compare with `==`";
  if (from == TypeKind::kInt && to == TypeKind::kFloat) {
    return std::holds_alternative<typed::Literal>(found.node)
               ? fmt::format("write `{}.0`",
                             std::get<std::int64_t>(std::get<typed::Literal>(found.node).value))
               : "convert it with `toFloat()`";
  }
  if (from == TypeKind::kFloat && to == TypeKind::kInt)
    return "convert it with `toInt()`; or, if Floats are meant, start from one, such as `0.0`";
  if (from == TypeKind::kString && is_number(wanted)) return "parse it with `toInt()` or `toFloat()`";
  if (from == TypeKind::kString && to == TypeKind::kDate) return "parse it with `toDate()`";
  if (to == TypeKind::kBool && is_number(found.type)) return "compare it with a number, as in `> 0`";
  if (to == TypeKind::kBool && from == TypeKind::kOption) return "test it with `isSome()`";
  if (to == TypeKind::kBool && (from == TypeKind::kString || from == TypeKind::kList))
    return "test it with `!value.isEmpty()`";
  if (wraps(found.type, TypeKind::kOption, wanted))
    return "it may be missing; give a fallback with `??`, or take it apart with `match`";
  if (wraps(wanted, TypeKind::kOption, found.type)) return "wrap it in `Some(...)`";
  if (from == TypeKind::kRdd && to == TypeKind::kList) return "fetch its rows with `collect()`";
  if (from == TypeKind::kList && to == TypeKind::kRdd) return "make an RDD of it with `parallelize(...)`";
  if (to == TypeKind::kString && is_number(found.type)) return "convert it with `toString()`";
  if (to == TypeKind::kFunction && from != to) return "write a lambda, such as `x => x`";
  return "";
}

/// The position of `_1`, `_2` and so on, from 0.
std::optional<std::size_t> tuple_position(std::string_view name) {
  std::size_t number = 0;
  if (!name.starts_with('_') || name.starts_with("_0")) return std::nullopt;
  const auto [end, failure] = std::from_chars(name.begin() + 1, name.end(), number);
  return failure == std::errc() && end == name.end() ? std::optional(number - 1) : std::nullopt;
}

}  // namespace

const Expr* Checker::make(const Type* type, Span span, decltype(Expr::node) node) {
  return &expressions_.emplace_back(type, blamed(span), std::move(node));
}

const Expr* Checker::failed(Span span) {
  // kError would spread to the variables whose types a scout is looking for.
  const bool is_scouting = foresight_ != nullptr && foresight_->is_scouting;
  return make(is_scouting ? types_.fresh(span) : plain(TypeKind::kError), span, typed::Construct{});
}

void Checker::require_needs(const Type* type, std::uint8_t needs, Span span, std::string_view asker) {
  if (needs != 0) requirements_.push_back({type, needs, nullptr, blamed(span), asker, here_.position});
}

const Expr* Checker::check(const Node& node, const Expectation& expected) {
  if (is_out_of_room(node.span)) return failed(node.span);
  ++depth_;
  const Expr* expr = infer(node, expected);
  --depth_;
  apply_foresight(*expr);
  if (within_limits(expr->type, node.span) != expr->type) expr = failed(node.span);
  // Of a chain of calls over several lines, the last call is what gave the type.
  const bool is_chain = node.kind == Kind::kMethodCall && text_of(node.span).contains('\n');
  return require(expr, expected, is_chain ? expr->span : node.span);
}

bool Checker::is_out_of_room(Span span) {
  const bool has_room = depth_ < kMaxDepth && expressions_.size() < expression_limit_ &&
                        diagnostics_.size() < Diagnostics::kMaxErrors;
  if (has_room || span.file->is_library) return false;
  if (diagnostics_.empty()) {
    error(span, depth_ < kMaxDepth ? "the program is too large to compile"
                                   : "this is nested too deeply within other functions and records")
        .hint(depth_ < kMaxDepth ? "" : "declare the result types of the functions that lead here");
  }
  return true;
}

const Expr* Checker::infer(const Node& node, const Expectation& expected) {
  switch (node.kind) {
    case Kind::kInteger:
    case Kind::kFloat:
    case Kind::kBool:
    case Kind::kString:
      return check_literal(node);
    case Kind::kInterpolation:
      return check_interpolation(node);
    case Kind::kName:
      return check_name(node, expected);
    case Kind::kTuple:
      return check_tuple(node, expected);
    case Kind::kList:
      return check_list(node, expected);
    case Kind::kField:
      return check_field(node);
    case Kind::kIndex:
      return check_index(node);
    case Kind::kCall:
    case Kind::kMethodCall:
      return check_call(node, expected);
    case Kind::kUnary:
      return check_unary(node);
    case Kind::kBinary:
      return check_binary(node);
    case Kind::kAssign:
      return check_assignment(node);
    case Kind::kLambda:
      return check_lambda(node, expected);
    case Kind::kBlock:
      return check_block(node, expected);
    case Kind::kLet:
    case Kind::kVar:
      return check_binding(node, false);
    case Kind::kIf:
      return check_if(node, expected);
    case Kind::kMatch:
      return check_match(node, expected);
    case Kind::kFor:
      return check_for(node);
    case Kind::kWhile:
      return check_while(node);
    case Kind::kBreak:
    case Kind::kContinue:
    case Kind::kReturn:
      return check_jump(node);
    case Kind::kWildcard:
      // One error covers both halves of `_ + _`.
      if (last_wildcard_ != std::pair(node.span.file, here_.position)) {
        error(node.span, "`_` has no value")
            .hint(
                "name a lambda's parameters: `(a, b) => a + b` for `_ + _`, and `x => x.price` for "
                "`_.price`");
      }
      last_wildcard_ = {node.span.file, here_.position};
      return failed(node.span);
    case Kind::kFunction:
    case Kind::kRecord:
    case Kind::kJobParameter:
    case Kind::kImport:
      error(node.span, "this can be declared only at the top level of a file")
          .hint(node.kind == Kind::kFunction
                    ? "move it out, or bind a lambda: `let twice = (x: Int) => x * 2`"
                    : "");
      if (node.kind == Kind::kFunction)
        here_.locals.push_back({node.children[1]->text, &new_binding("", plain(TypeKind::kError), node.span),
                                plain(TypeKind::kError)});
      return failed(node.span);
    default:
      return failed(node.span);
  }
}

const Expr* Checker::require(const Expr* expr, const Expectation& expected, Span span) {
  const TypeKind kind = expr->type->kind;
  const bool expects_error = expected.type != nullptr && expected.type->kind == TypeKind::kError;
  if (kind == TypeKind::kFunction && !expected.wants_function() && !expects_error &&
      expected.use != Expectation::Use::kDataOrFunction) {
    if (expected.type == nullptr || expected.type->kind == TypeKind::kVariable) {
      report_misplaced_function(span);
    } else {
      report_mismatch(*expr, expected, span);
    }
    expr = failed(span);
  }
  if (expected.type == nullptr) return expr;
  if (kind == TypeKind::kNever) {
    if (expected.type->kind == TypeKind::kVariable) types_.unify(expected.type, value_type(expr));
    if (expected.wants_function()) error(span, "a function is needed here");
    return expr;
  }
  if (expr->type->kind == TypeKind::kFunction && expected.wants_function())
    expr = spread_tuple(expr, expected.type);
  if (could_match(expected.type, expr->type) && types_.unify(expected.type, expr->type)) return expr;
  report_mismatch(*expr, expected, span);
  types_.unify(expected.type, plain(TypeKind::kError));
  return failed(span);
}

void Checker::report_mismatch(const Expr& expr, const Expectation& expected, Span span) {
  if (expr.type->kind == TypeKind::kVariable && expected.wants_function())
    return report_misplaced_function(span);
  if (expected.type->kind == TypeKind::kVariable || expr.type->kind == TypeKind::kVariable) {
    error(span, "the type of this would have to hold itself");
    return;
  }
  const std::string reason = fmt::format(fmt::runtime(expected.reason), expected.names[0], expected.names[1]);
  error(span,
        fmt::format("expected `{}`{}, found `{}`", describe(expected.type), reason, describe(expr.type)))
      .hint(hint_for_mismatch(expr, expected.type));
}

void Checker::report_misplaced_function(Span span) {
  error(span, "a function cannot stand here")
      .hint(
          "a function can be passed and bound by `let`, but not stored in data or in a `var`, chosen by `if` "
          "or `match`, nor returned");
}

const Type* Checker::within_limits(const Type* type, Span span) {
  if (!measure(type).is_excessive()) return type;
  error(span, fmt::format("the type of this has more than {} parts, or is nested more than {} deep",
                          kMaxTypeSize, kMaxTypeDepth));
  return plain(TypeKind::kError);
}

const Type* Checker::value_type(const Expr* expr) {
  return expr->type->kind == TypeKind::kNever ? types_.fresh(expr->span, Origin::kDiverging) : expr->type;
}

bool Checker::is_known(const Expr* expr) {
  if (expr->type->kind != TypeKind::kVariable) return expr->type->kind != TypeKind::kError;
  if (postpones_early_use()) return false;
  unsettled_.error(expr->span, "the type of this must be known here")
      .hint(
          "add an annotation where it comes from, as in `var xs: List[Sale] = []` or `(sale: Sale) => ...`");
  types_.unify(expr->type, plain(TypeKind::kError));
  return false;
}

const Expr* Checker::check_literal(const Node& node) {
  if (node.kind == Kind::kString)
    return make(plain(TypeKind::kString), node.span, typed::Literal{std::string(node.text)});
  if (node.kind == Kind::kBool)
    return make(plain(TypeKind::kBool), node.span, typed::Literal{std::int64_t{node.text == "true" ? 1 : 0}});
  std::string digits(node.text);
  std::erase(digits, '_');
  if (node.kind == Kind::kFloat) {
    double value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
      error(node.span, "this number is beyond the range of a Float");
    return make(plain(TypeKind::kFloat), node.span, typed::Literal{value});
  }
  const std::optional<std::int64_t> value = parse_integer(digits);
  if (!value)
    error(node.span, "this number does not fit in an Int")
        .hint(
            "Ints run from -9223372036854775808 to 9223372036854775807; a Float goes further, as in `1e20`");
  return make(plain(TypeKind::kInt), node.span, typed::Literal{value.value_or(0)});
}

const Expr* Checker::check_interpolation(const Node& node) {
  typed::Interpolation interpolation;
  for (const Node* part : node.children) {
    require_needs(interpolation.parts.emplace_back(check(*part))->type, kData, part->span, "${}");
  }
  return make(plain(TypeKind::kString), node.span, std::move(interpolation));
}

const Expr* Checker::check_tuple(const Node& node, const Expectation& expected) {
  if (node.children.empty()) return make(plain(TypeKind::kUnit), node.span, typed::Construct{});
  const bool has_shape = expected.type != nullptr && expected.type->kind == TypeKind::kTuple &&
                         expected.type->parts.size() == node.children.size();
  typed::Construct tuple;
  Types parts;
  for (const Node* part : node.children) {
    const Expr* value = check(
        *part, {has_shape ? expected.type->parts[parts.size()] : nullptr, " for this part of the tuple"});
    tuple.arguments.push_back({static_cast<int>(parts.size()), value});
    parts.push_back(value_type(value));
  }
  return make(types_.make(TypeKind::kTuple, std::move(parts)), node.span, std::move(tuple));
}

const Expr* Checker::check_list(const Node& node, const Expectation& expected) {
  const bool has_shape = expected.type != nullptr && expected.type->kind == TypeKind::kList;
  const Type* own_item =
      types_.fresh(blamed(node.span), node.children.empty() ? Origin::kEmptyValue : Origin::kOther);
  if (has_shape) types_.unify(own_item, expected.type->parts[0]);
  const Expectation item{own_item, has_shape ? " for an item of this List" : ", like the items before it"};
  typed::Construct list;
  for (const Node* value : node.children)
    list.arguments.push_back({static_cast<int>(list.arguments.size()), check(*value, item)});
  return make(types_.make(TypeKind::kList, {own_item}), node.span, std::move(list));
}

const Expr* Checker::check_field(const Node& node) {
  const auto [object_node, name] = node.parts<2>();
  const Expr* object = check(*object_node);
  const Type* type = object->type;
  if (offer_completions(name->text, type) || !is_known(object)) return failed(node.span);

  std::vector<std::string_view> field_names;
  if (type->kind == TypeKind::kRecord) {
    for (const typed::Record::Field& field : type->record->fields) {
      if (field.name == name->text) {
        note_field(name->span, field);
        return make(field.type, node.span, typed::FieldAccess{object, static_cast<int>(field_names.size())});
      }
      field_names.push_back(field.name);
    }
  }
  const std::optional<std::size_t> position = tuple_position(name->text);
  if (type->kind == TypeKind::kTuple && position && *position < type->parts.size()) {
    return make(type->parts[*position], node.span, typed::FieldAccess{object, static_cast<int>(*position)});
  }

  const auto is_meant = [&](Callable* callable) {
    return callable->name == name->text && is_method_of(*callable, type);
  };
  std::string hint = std::ranges::any_of(visible_callables(), is_meant)
                         ? fmt::format("functions are called with parentheses: `{}()`", name->text)
                         : did_you_mean(name->text, field_names);
  if (hint.empty() && !field_names.empty()) hint = "its fields are " + quoted_list(field_names);
  if (hint.empty() && type->kind == TypeKind::kTuple)
    hint = fmt::format("its parts are `_1` to `_{}`", type->parts.size());
  if (hint.empty()) hint = hint_for_foreign_function(name->text);
  if (hint.empty() && type->kind == TypeKind::kOption)
    hint = "it may be missing; take it apart with `match`, `map` or `??`";
  error(name->span, fmt::format("`{}` has no field `{}`", describe(type), name->text)).hint(hint);
  return failed(node.span);
}

const Expr* Checker::check_index(const Node& node) {
  const auto [object_node, index] = node.parts<2>();
  const Expr* object = check(*object_node);
  const Type* type = object->type;
  if (type->kind == TypeKind::kList) {
    return make(type->parts[0], node.span,
                typed::Index{object, check(*index, {plain(TypeKind::kInt), " as an index"})});
  }
  if (type->kind == TypeKind::kMap)
    return make(type->parts[1], node.span,
                typed::Index{object, check(*index, {type->parts[0], " as a key"})});
  if (is_known(object)) {
    error(node.span, fmt::format("`{}` cannot be indexed", describe(type)))
        .hint(type->kind == TypeKind::kTuple    ? "the parts of a tuple are `._1`, `._2` and so on"
              : type->kind == TypeKind::kString ? "write `substring(i, i + 1)`, or `chars()[i]`"
              : type->kind == TypeKind::kRdd    ? "fetch rows with `take(n)` or `lookup(key)`"
                                                : "only a List or a Map can");
  }
  check(*index);
  return failed(node.span);
}

}  // namespace pipec::check
