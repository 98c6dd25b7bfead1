// Types, literals, names, and making and taking apart data.
#include <algorithm>
#include <bit>

#include "compiler/lineage/compile_error.h"
#include "compiler/lineage/constant_data.h"
#include "compiler/lineage/lowerer.h"

namespace pipec::ir {
namespace {

constexpr std::size_t kMaxRegisters = 1'000'000;
constexpr std::size_t kMaxExpressions = 3'000'000;
constexpr std::size_t kMaxSignatureBytes = 4 << 20;
/// A List literal up to this long is a kGenerate, which the passes can see through.
constexpr std::size_t kMaxFusedLiteral = 4;

}  // namespace

const rt::Type* Lowerer::concrete(const typed::Type* type, const TypeArguments& types) {
  using typed::TypeKind;
  static_assert(static_cast<int>(TypeKind::kRdd) == static_cast<int>(rt::Kind::kRdd));

  if (type->kind == TypeKind::kParameter) {
    return std::ranges::find(types, type->parameter, &TypeArguments::value_type::first)->second;
  }
  // Functions and jumps have no data.
  if (type->kind > TypeKind::kRdd) return rt::Type::of(rt::Kind::kUnit);
  if (type->kind == TypeKind::kRecord) return concrete(*type->record);

  std::vector<const rt::Type*> parts;
  std::size_t signature_bytes = 0;
  for (const typed::Type* part : type->parts) {
    signature_bytes += parts.emplace_back(concrete(part, types))->signature.size();
  }
  if (signature_bytes > kMaxSignatureBytes) {
    throw CompileError(builder_.site, "the type of this is too large once its type parameters are filled in");
  }
  return rt::Type::of(static_cast<rt::Kind>(type->kind), std::move(parts));
}

const rt::Type* Lowerer::concrete(const typed::Record& record) {
  if (const auto known = record_types_.find(&record); known != record_types_.end()) return known->second;
  std::vector<std::string> names;
  std::vector<const rt::Type*> fields;
  for (const typed::Record::Field& field : record.fields) {
    names.push_back(field.name);
    fields.push_back(concrete(field.type, {}));
  }
  return record_types_[&record] = rt::Type::record(record.name, std::move(names), std::move(fields));
}

Span Lowerer::site_of(const typed::Expr& expr) const {
  return expr.span.file == nullptr || expr.span.file->is_library ? builder_.site : expr.span;
}

Value Lowerer::lower(const typed::Expr& expr) {
  const ScopedChange site(builder_.site, site_of(expr));
  if (module_.register_types.size() > kMaxRegisters || ++lowered_expressions_ > kMaxExpressions) {
    throw CompileError(builder_.site,
                       "the program is too large once its lambdas are inlined; move some into a `fn`");
  }
  if (const auto assigner = frame_->assigners.extract(&expr)) {
    assigner.mapped()(expr);
    return {};
  }
  Value value = std::visit([&](const auto& node) { return lower(expr, node); }, expr.node);
  return expr.type->kind == typed::TypeKind::kUnit ? Value{} : value;
}

Value Lowerer::read(const typed::Variable* variable) {
  if (variable->constant != nullptr) return lower(*variable->constant);
  const Value& value = frame_->variables.at(variable);
  return variable->is_mutable ? Value{builder_.snapshot(value.leaves), value.closure} : value;
}

Value Lowerer::lower(const typed::Expr&, const typed::VariableUse& node) {
  return read(node.variable);
}

Value Lowerer::lower(const typed::Expr& expr, const typed::Literal& node) {
  if (const auto* text = std::get_if<std::string>(&node.value)) {
    const Reg reg = builder_.string(*text);
    known_texts_[reg] = *text;
    return {{reg}};
  }
  const auto* real = std::get_if<double>(&node.value);
  const std::int64_t bits =
      real != nullptr ? std::bit_cast<std::int64_t>(*real) : std::get<std::int64_t>(node.value);
  return {{builder_.constant(concrete(expr.type), bits)}};
}

Value Lowerer::lower(const typed::Expr&, const typed::Interpolation& node) {
  return {lower_parts(node)()};
}

Lowerer::Unfinished Lowerer::lower_parts(const typed::Interpolation& node) {
  std::optional<Reg> start;
  std::vector<const rt::Type*> types;
  Regs leaves;
  for (const typed::Expr* part : node.parts) {
    const Regs value = lower(*part).leaves;
    const rt::Type* type = concrete(part->type);
    // A leading String is extended in place, so that `text = "${text}x"` is not quadratic.
    const bool is_literal = std::holds_alternative<typed::Literal>(part->node);
    if (!start && types.empty() && type == string_type() && !is_literal) {
      start = value[0];
    } else {
      types.push_back(type);
      leaves.append_range(value);
    }
  }
  if (!start) start = builder_.string("");
  return [this, text = Regs{*start}, types, leaves] {
    if (types.empty()) return text;
    const rt::Type* tuple = rt::Type::of(rt::Kind::kTuple, types);
    return builder_.call(
        NativeCall("pipe_append_parts").type(tuple).in_out(string_type(), text).in(tuple, leaves));
  };
}

Lowerer::Unfinished Lowerer::lower_up_to_appending(const typed::Expr& expr) {
  if (const auto* text = std::get_if<typed::Interpolation>(&expr.node)) return lower_parts(*text);
  const auto* construct = std::get_if<typed::Construct>(&expr.node);
  if (construct != nullptr && expr.type->kind != typed::TypeKind::kList) {
    return lower_fields(concrete(expr.type), *construct);
  }
  const auto* sum = std::get_if<typed::Binary>(&expr.node);
  if (sum == nullptr || sum->op != typed::BinaryOperator::kAdd || !concrete(expr.type)->is_reference()) {
    return [value = lower(expr).leaves] { return value; };
  }
  Unfinished left = lower_up_to_appending(*sum->left);
  return [this, left = std::move(left), right = lower_leaf(*sum->right)] {
    return Regs{arithmetic(typed::BinaryOperator::kAdd, left()[0], right)};
  };
}

Value Lowerer::lower(const typed::Expr& expr, const typed::Construct& node) {
  const rt::Type* type = concrete(expr.type);
  return {type->kind == rt::Kind::kList ? Regs{lower_list(type, node)} : lower_fields(type, node)()};
}

Lowerer::Unfinished Lowerer::lower_fields(const rt::Type* type, const typed::Construct& node) {
  const Regs original = node.original != nullptr ? lower(*node.original).leaves : Regs{};
  if (node.arguments.empty())
    return [value = node.original != nullptr ? original : builder_.zero(type)] { return value; };

  std::vector<Unfinished> fields(type->parts.size());
  for (const typed::Argument& argument : node.arguments)
    fields[argument.index] = lower_up_to_appending(*argument.value);
  return [this, type, original, fields = std::move(fields)] {
    Regs leaves = type->kind == rt::Kind::kOption ? Regs{builder_.boolean(true)} : Regs{};
    for (std::size_t i = 0; i < fields.size(); ++i) {
      leaves.append_range(fields[i] ? fields[i]()
                                    : slice(original, leaves.size(), type->parts[i]->leaves.size()));
    }
    return leaves;
  };
}

Reg Lowerer::lower_list(const rt::Type* type, const typed::Construct& node) {
  if (node.arguments.empty()) return builder_.constant(type, 0);
  if (node.arguments.size() > kMaxFusedLiteral) {
    if (std::optional<Data> items = constant_words(node.arguments)) {
      module_.data.push_back(std::move(*items));
      const Reg address = builder_.compute(Op::kData, Module::kAddress, {}, std::ssize(module_.data) - 1);
      return builder_.compute(Op::kBorrowList, type, {address, builder_.integer(std::ssize(node.arguments))});
    }
  }
  std::vector<Value> items;
  items.reserve(node.arguments.size());
  for (const typed::Argument& argument : node.arguments) items.push_back(lower(*argument.value));
  return list_of(type, items);
}

Reg Lowerer::list_of(const rt::Type* type, const std::vector<Value>& items) {
  const Reg length = builder_.integer(std::ssize(items));
  if (items.size() <= kMaxFusedLiteral) {
    Instruction list{.op = Op::kGenerate,
                     .results = {module_.new_register(type)},
                     .operands = {length},
                     .label = module_.new_label()};
    list.regions.push_back(builder_.region({}, [&] {
      for (const Value& item : items) builder_.emit(list.label, item.leaves);
    }));
    known_items_[list.results[0]] = items;
    return builder_.add(std::move(list)).results[0];
  }
  const Reg list = builder_.compute(Op::kReserve, {builder_.constant(type, 0), length});
  std::int64_t index = 0;
  for (const Value& item : items) {
    builder_.store(type->parts[0], builder_.item_address(list, builder_.integer(index++)), item.leaves,
                   {list});
  }
  return builder_.compute(Op::kSetLength, {list, length});
}

Value Lowerer::lower(const typed::Expr&, const typed::FieldAccess& node) {
  const Regs object = lower(*node.object).leaves;
  const rt::Type* type = concrete(node.object->type);
  return {slice(object, first_leaf(type, node.index), type->parts[node.index]->leaves.size())};
}

Value Lowerer::lower(const typed::Expr&, const typed::Index& node) {
  const Reg object = lower_leaf(*node.object);
  const Regs index = lower(*node.index).leaves;
  const rt::Type* type = module_.type_of(object);
  if (type->kind == rt::Kind::kList) {
    builder_.perform(Op::kCheckIndex, {index[0], builder_.length(object)});
    return {builder_.item(object, index[0])};
  }
  const Reg address = builder_.call(NativeCall("pipe_map_find")
                                        .type(type)
                                        .in(type, {object})
                                        .in(type->parts[0], index)
                                        .returns(Module::kAddress))[0];
  builder_.branch(builder_.test(Op::kEqual, {address, builder_.constant(Module::kAddress, 0)}),
                  [&] { fail_for_key(type, index); });
  return {builder_.read(Op::kLoad, type->parts[1], address, {object})};
}

void Lowerer::fail_for_key(const rt::Type* map, const Regs& key) {
  builder_.fail(NativeCall("pipe_fail_key").type(map->parts[0]).in(map->parts[0], key));
}

Value Lowerer::lower(const typed::Expr&, const typed::Block& node) {
  Value last;
  for (const typed::Expr* statement : node.statements) last = lower(*statement);
  return last;
}

}  // namespace pipec::ir
