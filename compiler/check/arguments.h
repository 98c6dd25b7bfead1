// Matching the arguments of a call to parameters, by position and by name.
#pragma once

#include <optional>
#include <vector>

#include "compiler/check/declarations.h"

namespace pipec::check {

/// A call as it was written.
struct CallSite {
  struct Argument {
    const ast::Node* label = nullptr;
    const ast::Node* value = nullptr;
    /// Choosing an overload checks the first argument ahead of the others.
    const typed::Expr* checked = nullptr;

    [[nodiscard]] Span span() const { return value != nullptr ? value->span : checked->span; }
  };

  std::string_view name;
  Span name_span;
  Span span;
  ast::Nodes type_arguments;
  std::vector<Argument> arguments;
  bool is_method = false;

  /// The argument that would be the callable's first, or null.
  Argument* first_for(const Callable& callable);
};

struct ArgumentMatch {
  std::vector<std::size_t> parameters;  // For each argument.
  std::vector<std::size_t> omitted;     // The parameters left to their defaults.
  std::optional<Diagnostic> fault;
};

ArgumentMatch match_arguments(const Callable& callable, const CallSite& call);

}  // namespace pipec::check
