#include "compiler/check/types.h"

#include <algorithm>
#include <array>

namespace pipec::check {
namespace {

/// The checker makes every variable, so it may change them although the typed tree may not.
TypeStore::Variable& variable_of(const Type* type) {
  return *static_cast<TypeStore::Variable*>(const_cast<Type*>(type));
}

bool same_head(const Type* a, const Type* b) {
  return a->kind == b->kind && a->record == b->record && a->parameter == b->parameter &&
         a->parts.size() == b->parts.size();
}

bool occurs(const TypeStore::Variable* leader, const Type* type) {
  if (type->kind == TypeKind::kVariable) return variable_of(type).leader == leader;
  return std::ranges::any_of(type->parts, [&](const Type* part) { return occurs(leader, part); });
}

void measure_into(Extent& extent, const Type* type, std::size_t depth) {
  const Extent own =
      type->record != nullptr ? static_cast<const RecordInfo*>(type->record)->extent : Extent{};
  extent.size += 1 + own.size;
  extent.depth = std::max(extent.depth, depth + own.depth);
  for (const Type* part : type->parts) {
    if (!extent.is_excessive()) measure_into(extent, part, depth + 1);
  }
}

}  // namespace

Generic& generic_of(const Type* type) {
  return *static_cast<Generic*>(const_cast<typed::TypeParameter*>(type->parameter));
}

const Type* TypeStore::plain(TypeKind kind) {
  static const auto kTypes = [] {
    std::array<Type, static_cast<std::size_t>(TypeKind::kError) + 1> types;
    for (std::size_t i = 0; i < types.size(); ++i) types[i].kind = static_cast<TypeKind>(i);
    return types;
  }();
  return &kTypes[static_cast<std::size_t>(kind)];
}

const Type* TypeStore::make(TypeKind kind, Types parts) {
  return &types_.emplace_back(kind, std::move(parts));
}

const Type* TypeStore::make(const typed::Record& record) {
  return &types_.emplace_back(Type{.kind = TypeKind::kRecord, .record = &record});
}

const Type* TypeStore::make(const Generic& generic) {
  return &types_.emplace_back(Type{.kind = TypeKind::kParameter, .parameter = &generic});
}

const Type* TypeStore::fresh(Span span, Origin origin) {
  Variable& variable = variables_.emplace_back(Type{TypeKind::kVariable}, span, origin);
  variable.leader = &variable;
  variable.members = {&variable};
  open_.push_back(&variable);
  return &variable;
}

bool TypeStore::bind(const Type* variable, const Type* target) {
  Variable* leader = variable_of(variable).leader;
  if (target->kind == TypeKind::kVariable) {
    Variable* other = variable_of(target).leader;
    if (other == leader) return true;
    if (other->members.size() > leader->members.size()) std::swap(leader, other);
    for (Variable* member : other->members) {
      member->leader = leader;
      leader->members.push_back(member);
    }
    other->members.clear();
    return true;
  }
  if (target->kind == TypeKind::kFunction || measure(target).is_excessive() || occurs(leader, target))
    return false;
  for (Type* member : leader->members) *member = *target;
  return true;
}

bool TypeStore::unify(const Type* a, const Type* b) {
  if (a == b) return true;
  if (a->kind == TypeKind::kVariable) return bind(a, b);
  if (b->kind == TypeKind::kVariable) return bind(b, a);
  if (a->kind == TypeKind::kError) std::swap(a, b);
  if (b->kind == TypeKind::kError) {
    for (const Type* part : a->parts) unify(part, b);
    return true;
  }
  return same_head(a, b) &&
         std::ranges::equal(a->parts, b->parts, [&](const Type* x, const Type* y) { return unify(x, y); });
}

const Type* TypeStore::substitute(const Type* type, std::span<Generic* const> generics,
                                  const Types& arguments) {
  if (type->kind == TypeKind::kParameter) {
    const auto found = std::ranges::find(generics, &generic_of(type));
    return found != generics.end() ? arguments[found - generics.begin()] : type;
  }
  if (type->parts.empty() || generics.empty()) return type;
  Types parts;
  parts.reserve(type->parts.size());
  for (const Type* part : type->parts) parts.push_back(substitute(part, generics, arguments));
  return make(type->kind, std::move(parts));
}

bool could_match(const Type* pattern, const Type* actual, std::span<Generic* const> wildcards) {
  if (pattern->kind == TypeKind::kError || actual->kind == TypeKind::kError ||
      actual->kind == TypeKind::kNever)
    return true;
  if (actual->kind == TypeKind::kVariable) return pattern->kind != TypeKind::kFunction;
  if (pattern->kind == TypeKind::kVariable) return actual->kind != TypeKind::kFunction;
  if (pattern->kind == TypeKind::kParameter && std::ranges::contains(wildcards, &generic_of(pattern))) {
    return (generic_of(pattern).needs & kNumber) != 0 ? is_number(actual)
                                                      : actual->kind != TypeKind::kFunction;
  }
  return same_head(pattern, actual) &&
         std::ranges::equal(pattern->parts, actual->parts,
                            [&](const Type* x, const Type* y) { return could_match(x, y, wildcards); });
}

bool is_number(const Type* type) {
  return type->kind == TypeKind::kInt || type->kind == TypeKind::kFloat ||
         (type->kind == TypeKind::kParameter && (generic_of(type).needs & kNumber) != 0);
}

bool can_be_added(const Type* type) {
  return is_number(type) || type->kind == TypeKind::kString || type->kind == TypeKind::kList;
}

const Type* find_part(const Type* type, TypeKind kind) {
  if (type->kind == kind) return type;
  for (const Type* part : type->parts) {
    if (const Type* found = find_part(part, kind)) return found;
  }
  if (type->record == nullptr) return nullptr;
  for (const typed::Record::Field& field : type->record->fields) {
    if (const Type* found = find_part(field.type, kind)) return found;
  }
  return nullptr;
}

bool holds(const Type* type, TypeKind kind) {
  return find_part(type, kind) != nullptr;
}

Extent measure(const Type* type) {
  Extent extent;
  measure_into(extent, type, 1);
  return extent;
}

}  // namespace pipec::check
