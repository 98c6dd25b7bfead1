// An empty value may take its type from a use that comes after one that already needs it:
//
//   var best = None
//   for sale in sales { if best.isNone() || sale.price > best.get().price { best = Some(sale) } }
//
// So may the parameter of a lambda that is bound by `let`. When that makes a program fail, it is checked
// again by a scout, which passes over such early uses and notes what each such type turns out to be. The next
// check starts from those types.
#include <algorithm>

#include "compiler/check/checker.h"

namespace pipec::check {
namespace {

Foresight::Place place_of(Span span) {
  return {span.file->path, span.begin};
}

bool is_empty_value(const Expr& expr) {
  const auto* construct = std::get_if<typed::Construct>(&expr.node);
  return construct != nullptr && construct->arguments.empty() && !expr.type->parts.empty();
}

}  // namespace

void Checker::apply_foresight(const Expr& expr) {
  if (is_empty_value(expr)) foresee(expr.type, expr.span);
}

void Checker::foresee(const Type* type, Span span) {
  // A default argument has another type at each call.
  if (foresight_ == nullptr || here_.module->is_library || here_.blame.file != nullptr) return;
  const Type*& foreseen = foresight_->types[place_of(span)];
  if (foreseen != nullptr) types_.unify(type, carry_over(foreseen, span));
  foreseen = type;
}

bool Checker::postpones_early_use() {
  if (foresight_ == nullptr || here_.module->is_library) return false;  // The library is checked only once.
  foresight_->is_wanted = true;
  return foresight_->is_scouting;
}

/// A type from an earlier check of the same files, in terms of this check's records and type parameters.
const Type* Checker::carry_over(const Type* type, Span span) {
  if (type->kind == TypeKind::kError || type->kind == TypeKind::kVariable) return types_.fresh(span);
  if (type->kind == TypeKind::kParameter) {
    const auto found = std::ranges::find(here_.type_names, type->parameter->name,
                                         [](const auto& entry) { return entry.first; });
    return found != here_.type_names.end() ? found->second : types_.fresh(span);
  }
  if (type->kind == TypeKind::kRecord) {
    for (const std::vector<Callable*>& tier : find_callables(type->record->name)) {
      for (const Callable* callable : tier) {
        const typed::Record* record =
            callable->kind == Callable::Kind::kConstructor ? callable->result->record : nullptr;
        if (record != nullptr && place_of(record->span) == place_of(type->record->span))
          return callable->result;
      }
    }
    return type;
  }
  Types parts;
  for (const Type* part : type->parts) parts.push_back(carry_over(part, span));
  return types_.make(type->kind, std::move(parts));
}

}  // namespace pipec::check
