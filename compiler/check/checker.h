// Turns syntax trees into the typed tree. The sections of this class are each defined in the file that they
// name.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>

#include "compiler/check/arguments.h"
#include "compiler/check/symbols.h"

namespace pipec::check {

using ast::Node;
using typed::Expr;
using typed::Pattern;

/// What the surroundings ask of an expression.
struct Expectation {
  enum class Use : std::uint8_t { kData, kDataOrFunction, kDiscard };

  const Type* type = nullptr;  // Null if any will do.
  /// Follows "expected `Int`" in an error, with `{}` for each of the names.
  std::string_view reason;
  std::array<std::string_view, 2> names;
  Use use = Use::kData;

  static Expectation discard() { return {.use = Use::kDiscard}; }
  static Expectation anything() { return {.use = Use::kDataOrFunction}; }
  [[nodiscard]] bool wants_function() const { return type != nullptr && type->kind == TypeKind::kFunction; }
};

/// The callables of one name in the order in which they are tried; those of a tier compete with each other.
using Tiers = std::vector<std::vector<Callable*>>;

/// What one check of some files leaves for the next. foresight.cpp says why.
struct Foresight {
  using Place = std::pair<std::string_view, std::uint32_t>;  // A path and an offset.

  std::map<Place, const Type*> types;  // Of the empty values, and of lambdas' parameters.
  bool is_wanted = false;              // A value was used before its type was known.
  bool is_scouting = false;
};

/// What one check of some files is given beside them.
struct Circumstances {
  Symbols* symbols = nullptr;  // Where to note what each name means.
  Foresight* foresight = nullptr;
  /// Those that statements with syntax errors seem to declare. No use of one is judged.
  std::unordered_set<std::string_view> doubtful_names;
};

class Checker {
 public:
  explicit Checker(ast::Nodes library_files);

  // check_program.cpp

  /// Declares what a file holds. Its imports must have been added.
  Module& add_module(const Node& tree, std::vector<const Module*> imports, const Module* previous);
  /// Checks modules in the order in which they run. If `echo` is a name, the last module's last expression is
  /// bound to it, and the program ends by printing that module's bindings.
  typed::Program check_modules(std::span<Module* const> modules, std::string_view echo);
  void check_whole_library();

  Diagnostics& diagnostics() { return diagnostics_; }

  /// For the checks that follow.
  void set_circumstances(Circumstances circumstances) {
    symbols_ = circumstances.symbols;
    foresight_ = circumstances.foresight;
    doubtful_names_ = std::move(circumstances.doubtful_names);
  }

 private:
  struct Local {
    std::string_view name;
    Binding* binding;
    const Type* type;  // In a default argument, the parameter's type at this call.
  };

  struct Loop {
    bool has_break = false;
  };

  /// Where the checker stands within one top-level statement, `fn` or default argument.
  struct Context {
    const Module* module = nullptr;
    std::uint32_t position = 0;  // Of the statement or declaration in its file.
    bool in_function = false;
    std::vector<Local> locals;
    std::vector<std::pair<std::string_view, const Type*>> type_names;
    Region* region = nullptr;
    int lambda_depth = 0;
    Loop* loop = nullptr;
    Expectation result;  // What `return` must give. Has no type where there is nothing to return from.
    Span blame;          // In a library function's default argument, the user's call.
  };

  /// Makes a context the current one for its lifetime.
  class Within {
   public:
    Within(Checker& checker, Context context)
        : checker_(checker), outer_(std::exchange(checker.here_, std::move(context))) {}
    ~Within() { checker_.here_ = std::move(outer_); }

   private:
    Checker& checker_;
    Context outer_;
  };

  /// Ends the locals that are declared during its lifetime.
  class Scope {
   public:
    explicit Scope(Checker& checker) : checker_(checker), size_(checker.here_.locals.size()) {}
    ~Scope() { checker_.here_.locals.resize(size_); }

   private:
    Checker& checker_;
    std::size_t size_;
  };

  // check_program.cpp
  void declare(Module& module, const Node& statement);
  void declare_callable(Module& module, const Node& declaration);
  void declare_globals(Module& module, const Node& pattern, const Node& statement);
  void declare_built_ins();
  Context top_level_context(const Module& module, const Node& statement);
  typed::JobParameter check_job_parameter(const Node& statement);
  void check_declarations(const Module& module);
  void finish(std::size_t first_variable);
  void settle_variables(std::size_t first);

  // echo.cpp
  const Expr* check_echoed(const Node& expression, Module& module, std::string_view name);
  void append_echoes(const Module& module, typed::Program& program);

  // check_declarations.cpp
  Context context_of(const Callable& callable, const Types& type_arguments);
  Callable& resolve_signature(Callable& callable);
  void reject_attributes(const Node& declaration);
  void resolve_record(Callable& constructor);
  void resolve_function(Callable& callable);
  void resolve_generics(Callable& callable, const Node& declarations);
  void resolve_parameters(Callable& callable, const Node& declarations);
  void resolve_attributes(Callable& callable);
  void check_body(Callable& callable);
  void check_defaults(Callable& callable);
  void check_overloads(const std::vector<Callable*>& overloads);
  void check_constant(const Global& constant);

  // check_names.cpp
  [[nodiscard]] std::vector<std::vector<const Module*>> visible_modules() const;
  [[nodiscard]] bool is_visible(const Callable& callable) const;
  const Type* resolve_type(const Node& node, bool allows_function = false);
  const Type* resolve_named_type(const Node& node);
  const Type* resolve_record_type(const Node& node);
  static bool is_built_in_type(std::string_view name);
  std::optional<Local> find_variable(std::string_view name, bool functions_only = false);
  [[nodiscard]] bool is_doubtful(std::string_view name) const;
  Tiers find_callables(std::string_view name);
  const Expr* check_name(const Node& node, const Expectation& expected);
  const Expr* use_variable(const Local& variable, Span span);
  void report_unknown_name(const Node& node);
  std::vector<std::string_view> variable_names();
  std::vector<Callable*> visible_callables();
  bool is_method_of(Callable& callable, const Type* receiver);

  // check_expressions.cpp
  const Expr* check(const Node& node, const Expectation& expected = {});
  const Expr* infer(const Node& node, const Expectation& expected);
  const Expr* require(const Expr* expr, const Expectation& expected, Span span);
  void report_mismatch(const Expr& expr, const Expectation& expected, Span span);
  /// The type, or kError if it is too large, which is then reported.
  const Type* within_limits(const Type* type, Span span);
  void report_misplaced_function(Span span);
  bool is_out_of_room(Span span);
  const Expr* check_literal(const Node& node);
  const Expr* check_interpolation(const Node& node);
  const Expr* check_tuple(const Node& node, const Expectation& expected);
  const Expr* check_list(const Node& node, const Expectation& expected);
  const Expr* check_field(const Node& node);
  const Expr* check_index(const Node& node);
  const Type* value_type(const Expr* expr);
  bool is_known(const Expr* expr);

  // check_operators.cpp
  const Expr* check_unary(const Node& node);
  const Expr* check_binary(const Node& node);
  const Expr* check_fallback(const Node& node);
  const Type* match_operands(typed::Binary& operation, Span span);
  const Expr* check_assignment(const Node& node);
  void require_place(const Expr& place, std::string_view change);

  // check_statements.cpp
  const Expr* check_block(const Node& node, const Expectation& expected);
  const Expr* check_binding(const Node& node, bool is_top_level);
  Expectation expectation_for_branches(const Node& node, const Expectation& expected);
  const Expr* check_if(const Node& node, const Expectation& expected);
  const Expr* check_match(const Node& node, const Expectation& expected);
  const Expr* check_for(const Node& node);
  const Expr* check_while(const Node& node);
  const Expr* check_loop_body(const Node& body, Loop& loop);
  const Expr* check_jump(const Node& node);
  const Expr* check_condition(const Node& node);
  const Expr* check_function_body(const Node& body, const Expectation& result);
  const Type* element_type(const Type* collection);

  // check_patterns.cpp
  const Pattern* check_pattern(const Node& node, const Type* type, bool must_match);
  void reject_repeated_names(std::size_t first_local);
  const Pattern* check_subpattern(const Node& node, const Type* type);
  const Pattern* check_parts(const Node& node, Pattern::Kind kind, const Type* shape, const Type* type);
  const Pattern* bind_name(const Node& node, const Type* type);
  Binding& new_binding(std::string_view name, const Type* type, Span span);
  void require_coverage(const std::vector<const Pattern*>& patterns, Span span, bool is_match);

  // check_lambdas.cpp
  const Expr* check_lambda(const Node& node, const Expectation& expected);
  const Expr* check_function_name(const Node& node, const Expectation& expected);
  const Expr* spread_tuple(const Expr* function, const Type* expected);
  const Expr* forwarding_lambda(const Type* type, bool spreads, Span span,
                                const std::function<const Expr*(std::vector<const Expr*>)>& body);
  const Expr* make_lambda(const Type* type, Span span, const std::function<typed::Lambda()>& build);
  void adopt_parameters(std::size_t first_local, const std::vector<const Pattern*>& patterns);
  const Type* written_type(const Node& lambda);
  Region* region_of(const Expr* function);

  // check_overloads.cpp
  Callable* choose_callable(CallSite& call);
  Tiers candidates_for(CallSite& call);
  bool takes_first_argument(Callable& callable, CallSite& call);
  Callable* most_specific(const std::vector<Callable*>& fitting, CallSite& call);
  void report_no_overload(const Tiers& tiers, CallSite& call);
  void report_unknown_function(CallSite& call);
  const Expr* first_argument(CallSite::Argument& argument);
  Callable& callable_of(const Type* function, std::string_view name);

  // check_calls.cpp
  const Expr* check_call(const Node& node, const Expectation& expected);
  const Expr* check_call(CallSite call, const Expectation& expected);
  const Expr* call_callable(Callable& callee, CallSite& call, const Expectation& expected,
                            const Expr* function = nullptr);
  void record_handovers(const Region* callee, const std::vector<typed::Argument>& arguments,
                        const CallSite& call);
  const Expr* make_call(const Callable& callee, const Type* result, const Types& type_arguments,
                        std::vector<typed::Argument> arguments, const Expr* function, Span span);
  const Expr* abandon_call(CallSite& call);
  Types instantiate(Callable& callee, const CallSite& call);
  const Type* result_of(Callable& callee, const CallSite& call);
  const Expr* check_default(Callable& callee, std::size_t index, const Types& type_arguments, Span call);
  void solve_iterables(const Callable& callee, const Types& type_arguments, Span span, bool is_last_chance);
  void apply_attributes(const Callable& callee, const std::vector<typed::Argument>& arguments);

  // foresight.cpp
  void apply_foresight(const Expr& expr);
  void foresee(const Type* type, Span span);
  /// Notes that a value is used before its type is known. True if that use is to be passed over.
  bool postpones_early_use();
  const Type* carry_over(const Type* type, Span span);

  // symbols.cpp
  void note_variable(Span span, const Binding& binding, const Type* type);
  void note_callable(Span span, const Callable& callable);
  void note_field(Span span, const typed::Record::Field& field);
  /// Whether the name is the editor's cursor. If so, offers what may stand there.
  bool offer_completions(std::string_view name, const Type* receiver);

  // Making nodes and errors.
  [[nodiscard]] Span blamed(Span span) const {
    return here_.blame.file != nullptr && span.file->is_library ? here_.blame : span;
  }
  Diagnostic& error(Span span, std::string message) {
    return diagnostics_.error(blamed(span), std::move(message));
  }
  const Expr* make(const Type* type, Span span, decltype(Expr::node) node);
  /// Stands for an expression whose error has been reported.
  const Expr* failed(Span span);
  void require_needs(const Type* type, std::uint8_t needs, Span span, std::string_view asker);
  static const Type* plain(TypeKind kind) { return TypeStore::plain(kind); }

  TypeStore types_;
  std::deque<Expr> expressions_;
  std::deque<Pattern> patterns_;
  std::deque<Binding> bindings_;
  std::deque<Generic> generics_;
  std::deque<RecordInfo> records_;
  std::deque<typed::Function> functions_;
  std::deque<Callable> callables_;
  std::deque<Region> regions_;
  std::deque<Module> modules_;
  Module library_{.is_library = true};
  std::unordered_map<const Node*, Binding*> top_level_bindings_;  // By the name in their pattern.
  std::unordered_map<const Expr*, Region*> lambda_regions_;

  // Work that `finish` does.
  std::vector<Callable*> called_;
  std::vector<Region*> statements_;
  std::vector<Region*> bodies_;
  std::vector<Requirement> requirements_;
  std::vector<Handover> handovers_;

  Context here_;
  int depth_ = 0;  // Of the checker's recursion.
  int next_order_ = 0;
  std::pair<const SourceFile*, std::uint32_t> last_wildcard_;  // The statement of the last misused `_`.
  std::size_t expression_limit_ = 0;
  Diagnostics diagnostics_;
  Diagnostics unsettled_;  // Shown only if there are no others, since any error leaves types unsettled.
  Symbols* symbols_ = nullptr;
  Foresight* foresight_ = nullptr;
  std::unordered_set<std::string_view> doubtful_names_;
};

}  // namespace pipec::check
