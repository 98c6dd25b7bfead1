#include "compiler/check/needs.h"

#include <fmt/format.h>

#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "compiler/check/describe.h"

namespace pipec::check {
namespace {

using RequirementsByGeneric = std::unordered_map<const Generic*, std::vector<const Requirement*>>;

std::uint8_t needs_of(const Requirement& requirement) {
  return requirement.generic != nullptr ? requirement.generic->needs : requirement.needs;
}

void collect_generics(const Type* type, std::vector<Generic*>& generics) {
  if (type->kind == TypeKind::kParameter) generics.push_back(&generic_of(type));
  for (const Type* part : type->parts) collect_generics(part, generics);
}

std::vector<Generic*> generics_in(const Type* type) {
  std::vector<Generic*> generics;
  collect_generics(type, generics);
  return generics;
}

/// Passes needs from callees to the type parameters of their callers. Being a number must be declared.
void spread_needs(const std::vector<Requirement>& requirements, RequirementsByGeneric& uses) {
  std::vector<const Requirement*> pending;
  pending.reserve(requirements.size());
  for (const Requirement& requirement : requirements) pending.push_back(&requirement);
  while (!pending.empty()) {
    const Requirement& requirement = *pending.back();
    pending.pop_back();
    const std::uint8_t needs = needs_of(requirement) & ~(kNumber | kAddable);
    for (Generic* generic : generics_in(requirement.type)) {
      if ((needs & ~generic->needs) == 0) continue;
      generic->needs |= needs;
      pending.insert(pending.end(), uses[generic].begin(), uses[generic].end());
    }
  }
}

/// Whether a call's type argument is built around a parameter that, through further calls, it becomes again.
bool grows_without_end(const Requirement& call, RequirementsByGeneric& uses) {
  if (call.generic == nullptr || call.type->kind == TypeKind::kParameter) return false;
  std::vector<Generic*> pending = generics_in(call.type);
  std::unordered_set<const Generic*> seen;
  while (!pending.empty()) {
    const Generic* generic = pending.back();
    pending.pop_back();
    if (generic == call.generic) return true;
    if (!seen.insert(generic).second) continue;
    for (const Requirement* use : uses[generic]) collect_generics(use->type, pending);
  }
  return false;
}

struct Fault {
  std::string message;
  std::string hint;
};

Fault find_fault(const Requirement& requirement) {
  const std::uint8_t needs = needs_of(requirement);
  const Type* type = requirement.type;
  if (needs == 0 || holds(type, TypeKind::kError)) return {};
  if ((needs & kNumber) != 0 && !is_number(type)) {
    return {fmt::format("needs a number, Int or Float, but has `{}`", describe(type)),
            type->kind == TypeKind::kParameter ? fmt::format("declare it as `[{}: Number]`", describe(type))
                                               : ""};
  }
  if ((needs & kAddable) != 0) {
    return can_be_added(type)
               ? Fault{}
               : Fault{fmt::format("needs numbers, Strings or Lists, but has `{}`", describe(type))};
  }
  if (holds(type, TypeKind::kRdd)) {
    return {fmt::format("needs plain data, but has `{}`", describe(type)),
            "an RDD cannot be printed, compared or be a row; fetch its rows with `collect()`, `take(n)` or "
            "`show()`"};
  }
  const Type* unordered =
      holds(type, TypeKind::kMap) ? find_part(type, TypeKind::kMap) : find_part(type, TypeKind::kSet);
  if ((needs & (kKey | kOrdered)) == 0 || unordered == nullptr) return {};
  const bool is_key = (needs & kKey) != 0;
  return {fmt::format("needs {}, but has `{}`", is_key ? "a key" : "values with an order", describe(type)),
          fmt::format("a {} {}; turn it into a List with `toList().sorted()`", name_of(unordered->kind),
                      is_key ? "cannot be a key, or part of one" : "has no order")};
}

}  // namespace

void check_requirements(const std::vector<Requirement>& requirements, Diagnostics& diagnostics) {
  RequirementsByGeneric uses;
  for (const Requirement& requirement : requirements) uses[requirement.generic].push_back(&requirement);
  spread_needs(requirements, uses);

  // Each step of a chain of operations would report the same type.
  std::set<std::tuple<const SourceFile*, std::uint32_t, std::string>> reported;
  for (const Requirement& requirement : requirements) {
    if (!requirement.span.file->is_library && grows_without_end(requirement, uses)) {
      diagnostics
          .error(requirement.span,
                 fmt::format("`{}` would be called with ever larger types", requirement.asker))
          .hint("a recursive call must pass its type parameters on as they are");
    }
    Fault fault = find_fault(requirement);
    if (fault.message.empty() ||
        !reported.emplace(requirement.span.file, requirement.statement, fault.message).second)
      continue;
    diagnostics.error(requirement.span, fmt::format("`{}` {}", requirement.asker, fault.message))
        .hint(std::move(fault.hint));
  }
}

}  // namespace pipec::check
