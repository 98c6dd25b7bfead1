// The state that the lower_*.cpp files share. Each of them handles one family of forms.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/lineage/builder.h"
#include "compiler/lineage/lower.h"
#include "compiler/lineage/value.h"

namespace pipec::ir {

/// Thrown after a jump or a failure, to skip the rest of the region: it cannot run, and has no values to
/// give.
struct Diverged {};

/// The registers in which the branches of a choice leave their value. The first branch to arrive makes them.
class Join {
 public:
  void arrive(Builder& builder, const Value& value);
  /// Diverges if no branch arrived.
  Value value() const;
  bool was_reached() const { return value_.has_value(); }

 private:
  std::optional<Value> value_;
};

/// One function or lambda being lowered.
struct Frame {
  struct Loop {
    Label exit;
    Label next;
  };

  std::unordered_map<const typed::Variable*, Value> variables;
  /// What to do in place of lowering an expression, which then has no value.
  std::unordered_map<const typed::Expr*, std::function<void(const typed::Expr&)>> assigners;
  TypeArguments types;
  Origin origin;
  std::vector<Loop> loops;
  bool is_rdd_operation = false;
  Label return_label = 0;
  Join returned;
};

/// A call with its arguments evaluated and in the order of the parameters.
struct Invocation {
  const typed::Function& function;
  TypeArguments types;
  std::vector<Value> arguments;
  Origin origin;

  const rt::Type* type(std::size_t index) const { return types[index].second; }
  Reg leaf(std::size_t index) const { return arguments[index].leaves[0]; }
};

class Lowerer {
 public:
  using Change = std::function<Regs(const Regs& old)>;
  /// Writes the appends of an expression whose operands are lowered, and gives its value. Nothing can tell
  /// when they are done, and the later that is, the less likely it is that a value is still shared and must
  /// be copied.
  using Unfinished = std::function<Regs()>;

  explicit Lowerer(Module& module) : module_(module), builder_(module, unused_) {}

  void lower_program(const typed::Program& program, LastingBindings* lasting);

 private:
  // lower_program.cpp
  void bind_job_parameters(const std::vector<typed::JobParameter>& parameters);
  void load_bindings(const typed::Program& program, LastingBindings& lasting);
  void store_bindings(LastingBindings& lasting);
  Reg address_of(LastingBindings::Binding& binding);

  // lower_expressions.cpp
  const rt::Type* concrete(const typed::Type* type) { return concrete(type, frame_->types); }
  const rt::Type* concrete(const typed::Type* type, const TypeArguments& types);
  const rt::Type* concrete(const typed::Record& record);
  Span site_of(const typed::Expr& expr) const;
  Value lower(const typed::Expr& expr);
  Reg lower_leaf(const typed::Expr& expr) { return lower(expr).leaves.at(0); }
  Value read(const typed::Variable* variable);
  Value lower(const typed::Expr& expr, const typed::Literal& node);
  Value lower(const typed::Expr& expr, const typed::Interpolation& node);
  Value lower(const typed::Expr& expr, const typed::VariableUse& node);
  Value lower(const typed::Expr& expr, const typed::Construct& node);
  Value lower(const typed::Expr& expr, const typed::FieldAccess& node);
  Value lower(const typed::Expr& expr, const typed::Index& node);
  Value lower(const typed::Expr& expr, const typed::Block& node);
  Unfinished lower_up_to_appending(const typed::Expr& expr);
  Unfinished lower_parts(const typed::Interpolation& node);
  Unfinished lower_fields(const rt::Type* type, const typed::Construct& node);
  Reg lower_list(const rt::Type* type, const typed::Construct& node);
  Reg list_of(const rt::Type* type, const std::vector<Value>& items);
  void fail_for_key(const rt::Type* map, const Regs& key);

  // lower_operators.cpp
  Value lower(const typed::Expr& expr, const typed::Unary& node);
  Value lower(const typed::Expr& expr, const typed::Binary& node);
  Reg arithmetic(typed::BinaryOperator op, Reg left, Reg right);
  Reg comparison(typed::BinaryOperator op, const rt::Type* type, const Regs& left, const Regs& right);
  Reg same_key(const Regs& left, const Regs& right);
  Reg sorts_before(const rt::Type* type, const Regs& left, const Regs& right);
  Reg compare_references(std::string_view operation, Reg left, Reg right, const rt::Type* result);
  Reg hash_of(const rt::Type* type, const Regs& value);
  Reg to_float(Reg number);

  // lower_control.cpp
  /// Runs code that may diverge, as the whole of a region.
  static void contain(const Builder::Code& code);
  Region contained_region(const Regs& parameters, const Builder::Code& code);
  [[noreturn]] void leave(Label label);
  Value choose(Reg condition, const std::function<Value()>& then, const std::function<Value()>& otherwise);
  Value lower(const typed::Expr& expr, const typed::If& node);
  Value lower(const typed::Expr& expr, const typed::Match& node);
  Value lower(const typed::Expr& expr, const typed::For& node);
  Value lower(const typed::Expr& expr, const typed::While& node);
  Value lower(const typed::Expr& expr, const typed::Jump& node);
  Value lower(const typed::Expr& expr, const typed::Bind& node);
  Value lower_branch(const typed::Expr& whole, const typed::Expr* branch);
  void lower_loop_body(const typed::Expr& body, Label exit);
  void for_each_entry(Reg map, Label exit, const std::function<void(const Regs&)>& code);
  void bind(const typed::Variable* variable, const Value& value);
  /// Binds the pattern's names, or else leaves the block of `mismatch`.
  void match(const typed::Pattern& pattern, const Value& value, Label mismatch = 0);

  // lower_places.cpp
  Value lower(const typed::Expr& expr, const typed::Assign& node);
  std::vector<Value> lower_indices(const typed::Expr& place);
  void update(const typed::Expr& place, std::vector<Value> indices, bool may_add_key, const Change& change);
  Reg update_item(Reg list, Reg index, const Change& change);
  Reg update_entry(Reg map, const Regs& key, bool may_add_key, const Change& change);

  // lower_calls.cpp
  struct PendingFunction {
    std::size_t index;
    Invocation invocation;
    Bindings globals;
  };
  Value lower(const typed::Expr& expr, const typed::Lambda& node);
  Value lower(const typed::Expr& expr, const typed::Call& node);
  Value lower(const typed::Expr& expr, const typed::Apply& node);
  Origin origin_of(const typed::Expr& expr, const typed::Function& function) const;
  TypeArguments type_arguments(const typed::Function& function, const std::vector<const typed::Type*>& types);
  void capture(Closure& closure, const std::vector<const typed::Variable*>& variables);
  Value apply(const Value& function, const std::vector<Value>& arguments);
  /// A function that changes its first argument leaves the new value there.
  Value invoke(Invocation& invocation);
  Value call_native(Invocation& invocation);
  Value call_own_function(const Invocation& invocation);
  Value inline_function(Invocation& invocation, const Bindings& globals);
  Value lower_default(const Invocation& invocation, const typed::Argument& argument);
  Value lower_body(Frame& frame, const typed::Expr& body, const Builder::Code& bind_parameters);
  void lower_pending_function(PendingFunction pending);

  // lower_intrinsics.cpp
  Value call_intrinsic(Invocation& invocation);
  Value extreme(const Invocation& invocation, bool greatest);
  Value generate(const Invocation& invocation);
  Value transform_rows(const Invocation& invocation);
  Value scan_rows(const Invocation& invocation, bool emits_state);
  Value combine_rows(const Invocation& invocation);
  Regs reinterpreted(Regs value, const rt::Type* type);
  Regs detached_for(const rt::Type* state, const Regs& value);
  Reg known_truth(bool value);

  Module& module_;
  std::vector<Instruction> unused_;
  Builder builder_;
  Frame* frame_ = nullptr;
  std::size_t depth_ = 0;
  std::size_t lowered_expressions_ = 0;
  bool is_interactive_ = false;  // Then Ctrl-C must be able to end any loop.
  std::unordered_map<const typed::Record*, const rt::Type*> record_types_;
  std::unordered_map<Reg, bool> known_truths_;
  std::unordered_map<Reg, std::string> known_texts_;
  std::unordered_map<Reg, std::vector<Value>> known_items_;  // Of short List literals.
  std::unordered_map<std::string, std::size_t> specialisations_;
  std::map<std::pair<const typed::Function*, std::uint32_t>, std::size_t> lambda_forms_;  // By call.
  std::deque<PendingFunction> pending_;
};

/// Changes a variable until the end of the scope.
template <typename T>
class ScopedChange {
 public:
  ScopedChange(T& variable, T value) : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  ScopedChange(const ScopedChange&) = delete;
  ~ScopedChange() { variable_ = std::move(old_); }

 private:
  T& variable_;
  T old_;
};

}  // namespace pipec::ir
