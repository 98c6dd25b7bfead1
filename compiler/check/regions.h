// Who calls and mentions whom. The rules about what may run on rows, and about calling a `fn` before a `let`
// that it reads, are questions of reachability in this graph.
#pragma once

#include <limits>
#include <vector>

#include "compiler/check/needs.h"

namespace pipec::check {

struct Region;

struct Binding : typed::Variable {
  static constexpr int kNotYetBound = std::numeric_limits<int>::max();

  int lambda_depth = 0;        // The lambdas around its declaration.
  Region* function = nullptr;  // What it stands for, if it has a function type.
  std::string_view doc;
  bool is_parameter = false;
  int order = kNotYetBound;  // For a top-level one, that of its statement.
};

/// Where a function value may run, least strict first.
enum class Placement : std::uint8_t { kAnywhere, kForeach, kRows };

/// A top-level statement, the body of a `fn` or a lambda, or the unknown value of a function-typed parameter.
struct Region {
  struct Edge {
    enum class Kind : std::uint8_t { kNested, kMention, kCall };
    Kind kind;
    Region* target;
    Span span;
  };

  std::vector<Edge> edges;
  /// Its uses of variables and its calls, from which any RDD must come.
  std::vector<const typed::Expr*> values;
  typed::Function* function = nullptr;  // Whose body it is.
  std::vector<Region*> parameters;      // Null for those that are no functions.
  bool is_parameter = false;
  Placement placement = Placement::kAnywhere;
  bool placement_is_declared = false;  // As by an RDD operation, rather than found from a body.
  int order = 0;                       // For a top-level statement, when it runs.
};

/// A function value given for a parameter.
struct Handover {
  Region* argument;
  const Region* parameter;
  Span call;
  std::string_view callee;
  std::uint32_t statement;
};

/// Reports printing, RDDs and the like in functions that run on rows. Type parameters that such functions
/// touch are required to be plain data.
void check_row_functions(const std::vector<Handover>& handovers, std::vector<Requirement>& requirements,
                         Diagnostics& diagnostics);

/// Fills in `Function::globals` for the functions whose bodies these are.
void find_globals(const std::vector<Region*>& bodies, Diagnostics& diagnostics);

/// Reports calls of functions that read a top-level variable which the statement precedes. Needs
/// `find_globals`.
void check_order(const Region& statement, Diagnostics& diagnostics);

}  // namespace pipec::check
