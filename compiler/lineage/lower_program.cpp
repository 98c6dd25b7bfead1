// The top level: job parameters, statements, and the bindings of a shell.
#include <algorithm>

#include "compiler/lineage/lowerer.h"
#include "compiler/lineage/used_variables.h"
#include "runtime/abi/entry_points.h"

namespace pipec::ir {

constexpr Effects kActs{.acts = true};

Module lower(const typed::Program& program, LastingBindings* lasting) {
  Module module;
  Lowerer(module).lower_program(program, lasting);
  return module;
}

void Lowerer::lower_program(const typed::Program& program, LastingBindings* lasting) {
  module_.functions.push_back({.name = rt::kJobEntryName});
  Frame frame;
  const ScopedChange entered(frame_, &frame);
  is_interactive_ = lasting != nullptr;
  Region main = contained_region({}, [&] {
    if (lasting != nullptr) load_bindings(program, *lasting);
    if (lasting == nullptr || !program.parameters.empty()) bind_job_parameters(program.parameters);
    for (const typed::Expr* statement : program.statements) lower(*statement);
    if (lasting != nullptr) store_bindings(*lasting);
    builder_.perform(Op::kReturn, {});
  });
  module_.functions[0].region = std::move(main);

  while (!pending_.empty()) {
    PendingFunction next = std::move(pending_.front());
    pending_.pop_front();
    lower_pending_function(std::move(next));
  }
}

void Lowerer::bind_job_parameters(const std::vector<typed::JobParameter>& parameters) {
  const auto text = [&](std::string value) { return Regs{builder_.string(std::move(value))}; };
  for (const auto& [variable, default_value, help] : parameters) {
    const Span source = default_value != nullptr ? default_value->span : Span{variable->span.file};
    builder_.call(NativeCall("pipe_param_declare", kActs)
                      .type(concrete(variable->type))
                      .in(string_type(), text(variable->name))
                      .in(string_type(), text(help))
                      .in(string_type(), text(mask_passwords(source.file->text.substr(
                                             source.begin, source.end - source.begin)))));
  }
  NativeCall parse("pipe_params_parse", kActs);
  builder_.call(parse);

  for (const auto& [variable, default_value, help] : parameters) {
    const rt::Type* type = concrete(variable->type);
    const Regs given = builder_.call(NativeCall("pipe_param_value", kActs)
                                         .out(rt::Type::of(rt::Kind::kOption, {type}))
                                         .type(type)
                                         .in(string_type(), text(variable->name)));
    const Value value{slice(given, 1, given.size() - 1)};
    bind(variable, default_value == nullptr
                       ? value
                       : choose(given[0], [&] { return value; }, [&] { return lower(*default_value); }));
  }
}

Reg Lowerer::address_of(LastingBindings::Binding& binding) {
  return builder_.constant(Module::kAddress, reinterpret_cast<std::int64_t>(binding.storage.data()));
}

void Lowerer::load_bindings(const typed::Program& program, LastingBindings& lasting) {
  const typed::Expr whole{.node = typed::Block{program.statements}};
  for (const typed::Variable* variable : used_variables(whole)) {
    const auto found = lasting.bindings.find(variable);
    if (found == lasting.bindings.end()) continue;
    LastingBindings::Binding& binding = found->second;
    const Regs loaded = builder_.read(Op::kLoad, binding.type, address_of(binding));
    std::size_t next = 0;
    bind(variable, with_registers(binding.shape, [&](Reg) { return loaded[next++]; }));
  }
}

void Lowerer::store_bindings(LastingBindings& lasting) {
  // Old values go only when all are stored, since a new one may be part of another binding's old one.
  Regs replaced;
  for (const auto& [variable, value] : frame_->variables) {
    if (!variable->is_top_level || (lasting.bindings.contains(variable) && !variable->is_mutable)) continue;
    const Regs regs = registers_of(value);
    const rt::Type* type = tuple_of(module_, regs);
    const LastingBindings::Binding fresh{value, type, std::vector<rt::Word>(type->words)};
    const Reg address = address_of(lasting.bindings.try_emplace(variable, fresh).first->second);
    replaced.append_range(builder_.read(Op::kTake, type, address));
    builder_.store(type, address, regs);
  }
  builder_.perform(Op::kKeepAlive, replaced);
}

}  // namespace pipec::ir
