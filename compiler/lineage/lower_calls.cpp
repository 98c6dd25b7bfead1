// Functions as values, and calls.
#include <fmt/format.h>

#include "compiler/lineage/compile_error.h"
#include "compiler/lineage/lowerer.h"
#include "compiler/lineage/used_variables.h"

namespace pipec::ir {
namespace {

constexpr std::size_t kMaxInliningDepth = 2'000;
constexpr std::size_t kMaxCapturedLambdas = 100'000;
/// Only a function that calls itself with ever new lambdas needs more.
constexpr std::size_t kMaxLambdaForms = 200;

bool is_passed_as_scalar(const typed::Type* declared) {
  return declared->kind >= typed::TypeKind::kBool && declared->kind <= typed::TypeKind::kTimestamp;
}

}  // namespace

Origin Lowerer::origin_of(const typed::Expr& expr, const typed::Function& function) const {
  const bool is_within_library = expr.span.file->is_library && !frame_->origin.operation.empty();
  return {builder_.site, is_within_library ? frame_->origin.operation : function.name};
}

TypeArguments Lowerer::type_arguments(const typed::Function& function,
                                      const std::vector<const typed::Type*>& types) {
  TypeArguments arguments;
  for (std::size_t i = 0; i < types.size(); ++i)
    arguments.emplace_back(function.type_parameters[i], concrete(types[i]));
  return arguments;
}

void Lowerer::capture(Closure& closure, const std::vector<const typed::Variable*>& variables) {
  for (const typed::Variable* variable : variables) {
    // The others are constants, or are declared within the lambda.
    if (!frame_->variables.contains(variable)) continue;
    const Value& value = closure.captured.emplace_back(variable, read(variable)).second;
    if (value.closure) closure.lambdas_within += 1 + value.closure->lambdas_within;
  }
  if (closure.lambdas_within > kMaxCapturedLambdas) {
    throw CompileError(builder_.site,
                       fmt::format("this uses more than {} lambdas, counting those that they use; "
                                   "make some a `fn`",
                                   kMaxCapturedLambdas));
  }
}

Value Lowerer::lower(const typed::Expr& expr, const typed::Lambda& node) {
  Closure closure{
      .lambda = &node, .types = frame_->types, .origin = {builder_.site, frame_->origin.operation}};
  capture(closure, used_variables(expr));
  return {.closure = std::make_shared<Closure>(std::move(closure))};
}

Value Lowerer::lower(const typed::Expr& expr, const typed::Call& node) {
  const typed::Function& function = *node.function;
  Invocation invocation{function, type_arguments(function, node.type_arguments),
                        std::vector<Value>(function.parameters.size()), origin_of(expr, function)};
  const typed::Expr* place = nullptr;
  std::vector<Value> indices;
  for (const typed::Argument& argument : node.arguments) {
    if (function.attributes.mutates && argument.index == 0) {
      place = argument.value;
      indices = lower_indices(*place);
    } else {
      invocation.arguments[argument.index] =
          argument.is_default ? lower_default(invocation, argument) : lower(*argument.value);
    }
  }
  if (place == nullptr) return invoke(invocation);

  Value result;
  update(*place, std::move(indices), false, [&](const Regs& old) {
    invocation.arguments[0] = {old};
    result = invoke(invocation);
    return invocation.arguments[0].leaves;
  });
  return result;
}

Value Lowerer::lower_default(const Invocation& invocation, const typed::Argument& argument) {
  Frame frame{.types = frame_->types, .origin = frame_->origin};
  for (const typed::Variable* variable : used_variables(*argument.value)) {
    if (frame_->variables.contains(variable)) frame.variables[variable] = read(variable);
  }
  for (int i = 0; i < argument.index; ++i)
    frame.variables[invocation.function.parameters[i]] = invocation.arguments[i];
  const ScopedChange entered(frame_, &frame);
  return lower(*argument.value);
}

Value Lowerer::lower(const typed::Expr&, const typed::Apply& node) {
  const Value function = lower(*node.function);
  std::vector<Value> arguments;
  for (const typed::Expr* argument : node.arguments) arguments.push_back(lower(*argument));
  return apply(function, arguments);
}

Value Lowerer::apply(const Value& function, const std::vector<Value>& arguments) {
  const Closure& closure = *function.closure;
  if (closure.emits_to != 0) {
    builder_.emit(closure.emits_to, arguments[0].leaves);
    return {};
  }

  Frame frame{.variables = {closure.captured.begin(), closure.captured.end()},
              .types = closure.types,
              .origin = closure.origin};
  const ScopedChange site(builder_.site, closure.origin.site);
  const std::vector<const typed::Pattern*>& patterns = closure.lambda->parameters;
  return lower_body(frame, *closure.lambda->body, [&] {
    for (std::size_t i = 0; i < patterns.size(); ++i) match(*patterns[i], arguments[i]);
  });
}

Value Lowerer::invoke(Invocation& invocation) {
  const typed::Function& function = invocation.function;
  if (function.attributes.intrinsic) return call_intrinsic(invocation);
  if (function.body == nullptr) return call_native(invocation);
  return function.span.file->is_library ? inline_function(invocation, {}) : call_own_function(invocation);
}

Value Lowerer::call_native(Invocation& invocation) {
  const typed::Function& function = invocation.function;
  const typed::Attributes& attributes = function.attributes;
  const rt::Type* result = concrete(function.result, invocation.types);
  const bool returns_scalar = is_passed_as_scalar(function.result);

  NativeCall call(attributes.native, {.acts = attributes.prints || attributes.driver || attributes.effect});
  if (!returns_scalar && function.result->kind != typed::TypeKind::kUnit) call.out(result);
  for (const auto& [parameter, type] : invocation.types) call.type(type);
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const typed::Type* declared = function.parameters[i]->type;
    if (i == 0 && attributes.mutates) {
      call.in_out(concrete(declared, invocation.types), invocation.arguments[i].leaves);
    } else if (is_passed_as_scalar(declared)) {
      call.scalar(invocation.leaf(i));
    } else {
      call.in(concrete(declared, invocation.types), invocation.arguments[i].leaves);
    }
  }
  if (attributes.fails) call.site();
  if (returns_scalar) call.returns(result);
  if (attributes.driver) call.operation(invocation.origin.operation);

  const Regs results = builder_.call(call);
  const std::size_t result_leaves = result->leaves.size();
  const std::size_t changed_leaves = results.size() - result_leaves;
  if (attributes.mutates)
    invocation.arguments[0] = {slice(results, returns_scalar ? 0 : result_leaves, changed_leaves)};
  return {slice(results, returns_scalar ? changed_leaves : 0, result_leaves)};
}

Value Lowerer::inline_function(Invocation& invocation, const Bindings& globals) {
  const typed::Function& function = invocation.function;
  Frame frame{
      .variables = {globals.begin(), globals.end()}, .types = invocation.types, .origin = invocation.origin};
  frame.is_rdd_operation = function.span.file->is_library && !function.parameters.empty() &&
                           function.parameters[0]->type->kind == typed::TypeKind::kRdd;
  Value result = lower_body(frame, *function.body, [&] {
    for (std::size_t i = 0; i < function.parameters.size(); ++i)
      bind(function.parameters[i], invocation.arguments[i]);
  });
  if (function.attributes.mutates) {
    invocation.arguments[0] = {builder_.snapshot(frame.variables.at(function.parameters[0]).leaves)};
  }
  return function.result->kind == typed::TypeKind::kUnit ? Value{} : result;
}

Value Lowerer::lower_body(Frame& frame, const typed::Expr& body, const Builder::Code& bind_parameters) {
  const ScopedChange entered(frame_, &frame);
  const ScopedChange depth(depth_, depth_ + 1);
  if (depth_ > kMaxInliningDepth) {
    throw CompileError(builder_.site,
                       fmt::format("lambdas call each other more than {} deep here", kMaxInliningDepth));
  }
  frame.return_label = module_.new_label();
  std::optional<Value> last;
  Region region = contained_region({}, [&] {
    bind_parameters();
    last = lower(body);
    if (frame.returned.was_reached()) frame.returned.arrive(builder_, *last);
  });
  if (frame.returned.was_reached()) {
    builder_.block(frame.return_label, [&] { builder_.add_all(std::move(region.body)); });
    return frame.returned.value();
  }
  builder_.add_all(std::move(region.body));
  if (!last) throw Diverged{};
  return *last;
}

Value Lowerer::call_own_function(const Invocation& invocation) {
  const typed::Function& function = invocation.function;
  // What the function reads of the top level is passed to it, so that an RDD's function can capture it.
  Closure environment;
  capture(environment, function.globals);

  std::string shape = fmt::format("{} {}", fmt::ptr(&function), shape_of(invocation.types));
  Regs operands;
  bool has_lambda = false;
  const auto pass = [&](const Value& value) {
    has_lambda |= value.closure != nullptr;
    shape += shape_of(value);
    operands.append_range(registers_of(value));
  };
  for (const Value& argument : invocation.arguments) pass(argument);
  for (const auto& [variable, value] : environment.captured) pass(value);

  const rt::Type* result = concrete(function.result, invocation.types);
  const auto [entry, is_new] = specialisations_.try_emplace(shape, module_.functions.size());
  if (is_new && has_lambda && ++lambda_forms_[{&function, builder_.site.begin}] > kMaxLambdaForms) {
    throw CompileError(builder_.site, fmt::format("`{}` is passed a new lambda in each recursive call, so it "
                                                  "has no compiled form; pass the same one on",
                                                  function.name));
  }
  if (is_new) {
    Function& added = module_.functions.emplace_back(Function{.name = function.name, .site = function.span});
    for (const rt::Type::Leaf& leaf : result->leaves) added.result_types.push_back(leaf.type);
    pending_.push_back({entry->second, invocation, std::move(environment.captured)});
  }
  return {builder_
              .add({.op = Op::kCall,
                    .results = module_.new_registers(result),
                    .operands = operands,
                    .number = static_cast<std::int64_t>(entry->second)})
              .results};
}

void Lowerer::lower_pending_function(PendingFunction pending) {
  Regs parameters;
  const auto receive = [&](Value& value) {
    value = with_registers(
        value, [&](Reg reg) { return parameters.emplace_back(module_.new_register(module_.type_of(reg))); });
  };
  for (Value& argument : pending.invocation.arguments) receive(argument);
  for (auto& [variable, value] : pending.globals) receive(value);

  builder_.site = pending.invocation.function.span;
  Region region = contained_region(parameters, [&] {
    builder_.perform(Op::kReturn, inline_function(pending.invocation, pending.globals).leaves);
  });
  module_.functions[pending.index].region = std::move(region);
}

}  // namespace pipec::ir
