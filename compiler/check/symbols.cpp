#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"

namespace pipec::check {
namespace {

Symbols::Mention mention_of(Span span, const Binding& binding, const Type* type) {
  const char* keyword = binding.is_mutable      ? "var "
                        : !binding.is_parameter ? "let "
                        : binding.is_top_level  ? "param "
                                                : "";
  return {span,
          {Symbol::Kind::kVariable, binding.name, keyword + binding.name + ": ", std::string(binding.doc),
           binding.span},
          type};
}

Symbols::Mention mention_of(Span span, const typed::Record::Field& field) {
  return {span, {Symbol::Kind::kField, field.name, field.name + ": ", "", field.span}, field.type};
}

Symbols::Mention mention_of(Span span, const Callable& callable) {
  Symbols::Mention mention{span,
                           {Symbol::Kind::kFunction, std::string(callable.name), std::string(callable.name)}};
  const Node* declaration = callable.declaration;
  if (declaration == nullptr) return mention;
  mention.symbol.doc = declaration->text;
  mention.symbol.definition = declaration->children[1]->span;
  mention.symbol.declaration = ast::heading_of(*declaration);
  if (declaration->kind == ast::Kind::kRecord) {
    mention.symbol.kind = Symbol::Kind::kRecord;
  } else if (declaration->children[4] == nullptr && callable.result != nullptr) {
    mention.symbol.declaration += ": ";
    mention.type = callable.result;
  }
  return mention;
}

}  // namespace

Symbol Symbols::Mention::finished() const {
  Symbol result = symbol;
  if (type != nullptr) result.declaration += describe(type);
  return result;
}

void Checker::note_variable(Span span, const Binding& binding, const Type* type) {
  if (symbols_ != nullptr && !span.file->is_library)
    symbols_->mentions.push_back(mention_of(span, binding, type));
}

void Checker::note_callable(Span span, const Callable& callable) {
  if (symbols_ != nullptr && !span.file->is_library) symbols_->mentions.push_back(mention_of(span, callable));
}

void Checker::note_field(Span span, const typed::Record::Field& field) {
  if (symbols_ != nullptr && !span.file->is_library) symbols_->mentions.push_back(mention_of(span, field));
}

bool Checker::offer_completions(std::string_view name, const Type* receiver) {
  if (symbols_ == nullptr || name != kCursorName) return false;
  std::vector<Symbols::Mention>& offers = symbols_->completions;
  offers.clear();
  if (receiver == nullptr) {
    for (const std::string_view candidate : variable_names()) {
      const std::optional<Local> variable = find_variable(candidate);
      if (variable) offers.push_back(mention_of({}, *variable->binding, variable->type));
    }
  } else if (receiver->kind == TypeKind::kError) {
    return true;
  } else if (receiver->kind == TypeKind::kRecord) {
    for (const typed::Record::Field& field : receiver->record->fields)
      offers.push_back(mention_of({}, field));
    offers.push_back(mention_of({}, Callable{.kind = Callable::Kind::kCopy, .name = "copy"}));
  } else if (receiver->kind == TypeKind::kTuple) {
    for (std::size_t i = 0; i < receiver->parts.size(); ++i) {
      offers.push_back(mention_of({}, typed::Record::Field{fmt::format("_{}", i + 1), receiver->parts[i]}));
    }
  }
  for (Callable* callable : visible_callables()) {
    if (receiver == nullptr || is_method_of(*callable, receiver)) offers.push_back(mention_of({}, *callable));
  }
  return true;
}

}  // namespace pipec::check
