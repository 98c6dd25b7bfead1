#include "compiler/check/needs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <tuple>
#include <unordered_map>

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

/// These are asked of a type in turn, each of the parts that the one before admits.
constexpr std::array kLevelsOfFlatness = {kFlat, kCell, kScalar};

using Demand = std::function<void(Generic&, std::uint8_t needs)>;

/// The part of a type that keeps it from being that flat, or null. What depends on a type parameter is
/// demanded of it.
const Type* find_nested(const Type* type, Need level, const Demand& demand) {
  if (type->kind == TypeKind::kParameter) {
    demand(generic_of(type), level);
    return nullptr;
  }
  if (level == kCell && type->kind == TypeKind::kOption)
    return find_nested(type->parts[0], kScalar, demand) != nullptr ? type : nullptr;
  if (level != kFlat)
    return type->kind >= TypeKind::kBool && type->kind <= TypeKind::kString ? nullptr : type;

  Types cells = type->kind == TypeKind::kTuple ? type->parts : Types{};
  if (type->record != nullptr) {
    for (const typed::Record::Field& field : type->record->fields) cells.push_back(field.type);
  }
  for (const Type* cell : cells) {
    if (find_nested(cell, kCell, demand) != nullptr) return cell;
  }
  return cells.empty() ? type : nullptr;
}

/// Passes needs from callees to the type parameters of their callers. Being a number must be declared.
void spread_needs(const std::vector<Requirement>& requirements, RequirementsByGeneric& uses) {
  std::vector<const Requirement*> pending;
  pending.reserve(requirements.size());
  for (const Requirement& requirement : requirements) pending.push_back(&requirement);
  const Demand demand = [&](Generic& generic, std::uint8_t needs) {
    if ((needs & ~generic.needs) == 0) return;
    generic.needs |= needs;
    pending.append_range(uses[&generic]);
  };
  while (!pending.empty()) {
    const Requirement& requirement = *pending.back();
    pending.pop_back();
    const std::uint8_t needs = needs_of(requirement);
    for (Generic* generic : generics_in(requirement.type))
      demand(*generic, needs & (kKey | kOrdered | kData));
    for (const Need level : kLevelsOfFlatness) {
      if ((needs & level) != 0) find_nested(requirement.type, level, demand);
    }
  }
}

/// Groups the type parameters that calls pass to each other in a circle, by Tarjan's method.
class Circles {
 public:
  explicit Circles(RequirementsByGeneric& uses) : uses_(uses) {}

  /// Whether a call's type argument is built around a parameter that, through further calls, it becomes
  /// again.
  bool grows_without_end(const Requirement& call) {
    if (call.generic == nullptr || call.type->kind == TypeKind::kParameter) return false;
    return std::ranges::any_of(generics_in(call.type), [&](const Generic* inner) {
      return visit(inner).lowest == visit(call.generic).lowest;
    });
  }

 private:
  struct Visit {
    std::size_t lowest;  // The earliest visit that it leads back to; in the end, the same for a whole circle.
    bool is_open = true;
  };

  const Visit& visit(const Generic* generic) {
    const std::size_t number = visits_.size();
    const auto [entry, is_new] = visits_.try_emplace(generic, number);
    Visit& own = entry->second;
    if (!is_new) return own;
    const std::size_t outer = open_.size();
    open_.push_back(&own);
    for (const Requirement* use : uses_[generic]) {
      for (const Generic* given : generics_in(use->type)) {
        if (const Visit& next = visit(given); next.is_open) own.lowest = std::min(own.lowest, next.lowest);
      }
    }
    if (own.lowest != number) return own;
    for (Visit* member : std::span(open_).subspan(outer)) *member = {number, false};
    open_.resize(outer);
    return own;
  }

  RequirementsByGeneric& uses_;
  std::unordered_map<const Generic*, Visit> visits_;
  std::vector<Visit*> open_;
};

struct Fault {
  std::string message;
  std::string hint;
};

Fault find_fault_of_flatness(const Type* type, Need level) {
  const Type* nested = find_nested(type, level, [](Generic&, std::uint8_t) {});
  if (nested == nullptr) return {};
  if (level == kFlat && nested == type) {
    return {fmt::format("needs a record or a tuple with fields, but has `{}`", describe(type)),
            "a record of one field holds a single column"};
  }
  std::string culprit = fmt::format("has `{}`", describe(nested));
  if (nested != type && type->record != nullptr) {
    const auto field = std::ranges::find(type->record->fields, nested, &typed::Record::Field::type);
    culprit = fmt::format("the field `{}` of `{}` is `{}`", field->name, describe(type), describe(nested));
  }
  return {"needs columns that CSV can hold, but " + culprit,
          "a column is a String, an Int, a Float, a Bool, a Date, a Timestamp or an Option of one; JSON and "
          "Parquet nest"};
}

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
  for (const Need level : kLevelsOfFlatness) {
    Fault fault = (needs & level) != 0 ? find_fault_of_flatness(type, level) : Fault{};
    if (!fault.message.empty()) return fault;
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
  Circles circles(uses);

  // Each step of a chain of operations would report the same type.
  std::set<std::tuple<const SourceFile*, std::uint32_t, std::string>> reported;
  for (const Requirement& requirement : requirements) {
    if (!requirement.span.file->is_library && circles.grows_without_end(requirement)) {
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
