#include "compiler/check/regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace pipec::check {
namespace {

using EdgeKind = Region::Edge::Kind;
using Regions = std::unordered_set<const Region*>;

/// Each top-level value becomes a parameter of every function that reads it, itself or through calls.
constexpr std::size_t kMaxGlobalReads = 1'000'000;

struct Reached {
  Region* region;
  const Region::Edge* first_call = nullptr;  // On the way here.
  const Region::Edge* last_call = nullptr;   // The last that the user wrote.
};

/// The regions that edges of the given kinds lead to, nearest first, starting with `start`.
std::vector<Reached> reach(const Region& start, std::initializer_list<EdgeKind> kinds,
                           const Regions& avoided = {}) {
  std::vector<Reached> reached = {{const_cast<Region*>(&start)}};
  Regions seen = {&start};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Region::Edge& edge : reached[i].region->edges) {
      if (!std::ranges::contains(kinds, edge.kind) || avoided.contains(edge.target) ||
          !seen.insert(edge.target).second)
        continue;
      Reached next = reached[i];
      next.region = edge.target;
      if (edge.kind == EdgeKind::kCall && next.first_call == nullptr) next.first_call = &edge;
      if (edge.kind == EdgeKind::kCall && !edge.span.file->is_library) next.last_call = &edge;
      reached.push_back(next);
    }
  }
  return reached;
}

std::vector<Reached> reach_without_calls(const Region& start) {
  return reach(start, {EdgeKind::kNested, EdgeKind::kMention});
}

const Binding* global_read_by(const typed::Expr& value) {
  const auto* use = std::get_if<typed::VariableUse>(&value.node);
  return use != nullptr && use->variable->is_top_level ? static_cast<const Binding*>(use->variable) : nullptr;
}

/// A parameter that a function hands to an RDD operation runs on rows as well, and so on up through its
/// callers.
void spread_placements(const std::vector<Handover>& handovers) {
  std::unordered_map<const Region*, std::vector<const Handover*>> by_parameter;
  std::vector<const Handover*> pending;
  for (const Handover& handover : handovers) {
    by_parameter[handover.parameter].push_back(&handover);
    if (handover.parameter->placement != Placement::kAnywhere) pending.push_back(&handover);
  }
  while (!pending.empty()) {
    const Handover& handover = *pending.back();
    pending.pop_back();
    const Placement placement = handover.parameter->placement;
    for (const Reached& reached : reach_without_calls(*handover.argument)) {
      Region& region = *reached.region;
      if (!region.is_parameter || region.placement_is_declared || region.placement >= placement) continue;
      region.placement = placement;
      pending.append_range(by_parameter[&region]);
    }
  }
}

struct Offence {
  Span span;
  std::string deed;
  std::string_view hint;
};

std::optional<Offence> find_offence(const Reached& reached, Placement placement) {
  for (const typed::Expr* value : reached.region->values) {
    if (value->span.file->is_library || !holds(value->type, TypeKind::kRdd)) continue;
    return Offence{value->span, "an RDD cannot be used",
                   "`join` the two RDDs, or first fetch the small one with `collect()` or `collectAsMap()` "
                   "and use that"};
  }
  const typed::Function* function = reached.region->function;
  if (function == nullptr || reached.last_call == nullptr) return std::nullopt;
  const Span call = reached.last_call->span;
  const auto deed = [&] {
    return fmt::format("`{}` cannot be called", reached.last_call->target->function->name);
  };
  if (function->attributes.prints && placement == Placement::kRows) {
    return Offence{call, deed(),
                   "print in `foreach`, look at some rows with `show()`, or count with a `counter`"};
  }
  if (function->attributes.driver) {
    return Offence{call, deed(), "call it beforehand, bind the result with `let`, and use that name here"};
  }
  return std::nullopt;
}

/// `innocent` gathers the regions from which no offence can be reached, so that none is searched twice.
void report_first_offence(const Handover& handover, Regions& innocent, Diagnostics& diagnostics) {
  const std::vector<Reached> all =
      reach(*handover.argument, {EdgeKind::kNested, EdgeKind::kMention, EdgeKind::kCall}, innocent);
  for (const Reached& reached : all) {
    const std::optional<Offence> offence = find_offence(reached, handover.parameter->placement);
    if (!offence) continue;
    const Region::Edge* entry = reached.first_call;
    const bool is_direct = entry == nullptr || entry->target->function->span.file->is_library;
    Diagnostic& error =
        diagnostics.error(is_direct ? offence->span : entry->span,
                          fmt::format("{} inside a function that `{}` runs on the rows of an RDD",
                                      offence->deed, handover.callee));
    if (!is_direct)
      error.note(offence->span, fmt::format("`{}` comes to it here", entry->target->function->name));
    error.hint(std::string(offence->hint));
    return;
  }
  for (const Reached& reached : all) innocent.insert(reached.region);
}

void require_plain_generics(const Type* type, const Handover& handover,
                            std::vector<Requirement>& requirements) {
  if (type->kind == TypeKind::kParameter)
    requirements.push_back({type, kData, nullptr, handover.call, handover.callee, handover.statement});
  for (const Type* part : type->parts) require_plain_generics(part, handover, requirements);
}

}  // namespace

void check_row_functions(const std::vector<Handover>& handovers, std::vector<Requirement>& requirements,
                         Diagnostics& diagnostics) {
  spread_placements(handovers);
  std::map<Placement, Regions> innocent;
  for (const Handover& handover : handovers) {
    const Placement placement = handover.parameter->placement;
    if (placement == Placement::kAnywhere) continue;
    if (!handover.call.file->is_library) report_first_offence(handover, innocent[placement], diagnostics);
    for (const Reached& reached : reach_without_calls(*handover.argument)) {
      for (const typed::Expr* value : reached.region->values)
        require_plain_generics(value->type, handover, requirements);
    }
  }
}

void find_globals(const std::vector<Region*>& bodies, Diagnostics& diagnostics) {
  using Functions = std::vector<typed::Function*>;
  std::unordered_map<const typed::Function*, Functions> callers;
  std::unordered_map<const typed::Variable*, Functions> readers;
  std::vector<const typed::Variable*> globals;  // In an order that does not depend on addresses.
  for (const Region* body : bodies) {
    const auto note_read = [&](const typed::Variable* global) {
      if (!readers.contains(global)) globals.push_back(global);
      readers[global].push_back(body->function);
    };
    for (const Reached& reached : reach(*body, {EdgeKind::kNested})) {
      for (const typed::Expr* value : reached.region->values) {
        if (const Binding* global = global_read_by(*value)) note_read(global);
      }
      for (const Region::Edge& edge : reached.region->edges) {
        if (edge.kind != EdgeKind::kCall) continue;
        callers[edge.target->function].push_back(body->function);
        // Only a function from an earlier entry of the shell has any yet.
        std::ranges::for_each(edge.target->function->globals, note_read);
      }
    }
  }

  std::size_t reads = 0;
  for (const typed::Variable* global : globals) {
    for (Functions& pending = readers[global]; !pending.empty();) {
      typed::Function& function = *pending.back();
      pending.pop_back();
      if (!function.globals.empty() && function.globals.back() == global) continue;
      if (++reads > kMaxGlobalReads) {
        diagnostics.error(function.span, "too many functions read too many top-level values to compile")
            .hint("gather the values in a List, a Map or a record");
        return;
      }
      function.globals.push_back(global);
      pending.append_range(callers[&function]);
    }
  }
}

void check_order(const Region& statement, Diagnostics& diagnostics) {
  const auto is_unbound = [&](const typed::Variable* global) {
    return global != nullptr && static_cast<const Binding*>(global)->order >= statement.order;
  };
  for (const Reached& reached : reach(statement, {EdgeKind::kNested})) {
    for (const typed::Expr* value : reached.region->values) {
      const Binding* global = global_read_by(*value);
      if (!is_unbound(global)) continue;
      diagnostics
          .error(value->span, fmt::format("this default is needed before `{}` has its value", global->name))
          .note(global->span, "it gets its value here");
    }
    for (const Region::Edge& edge : reached.region->edges) {
      if (edge.kind != EdgeKind::kCall) continue;
      const typed::Function& callee = *edge.target->function;
      const auto global = std::ranges::find_if(callee.globals, is_unbound);
      if (global == callee.globals.end()) continue;
      diagnostics
          .error(edge.span,
                 fmt::format("`{}` reads `{}`, which has no value yet", callee.name, (*global)->name))
          .note((*global)->span, "it gets its value here")
          .hint("move that line above this call");
    }
  }
}

}  // namespace pipec::check
