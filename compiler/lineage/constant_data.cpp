#include "compiler/lineage/constant_data.h"

#include <algorithm>
#include <bit>

namespace pipec::ir {
namespace {

void append_literal(Data& data, const typed::Literal& literal) {
  if (const auto* integer = std::get_if<std::int64_t>(&literal.value)) {
    data.fields.emplace_back(*integer);
  } else if (const auto* real = std::get_if<double>(&literal.value)) {
    data.fields.emplace_back(std::bit_cast<std::int64_t>(*real));
  } else {
    const auto& text = std::get<std::string>(literal.value);
    const rt::String string = words_of_literal(text);
    if (string.is_inline()) {
      data.fields.emplace_back(std::bit_cast<std::int64_t>(string.data));
    } else {
      data.fields.emplace_back(text);
    }
    data.fields.emplace_back(std::bit_cast<std::int64_t>(string.size_and_flags));
  }
}

bool append_all(Data& data, const std::vector<typed::Argument>& values) {
  if (!std::ranges::is_sorted(values, {}, &typed::Argument::index)) return false;
  for (const typed::Argument& value : values) {
    const typed::TypeKind kind = value.value->type->kind;
    const auto* literal = std::get_if<typed::Literal>(&value.value->node);
    const auto* fields = std::get_if<typed::Construct>(&value.value->node);
    const bool has_fields = fields != nullptr && fields->original == nullptr &&
                            (kind == typed::TypeKind::kTuple || kind == typed::TypeKind::kRecord);
    if (literal != nullptr) {
      append_literal(data, *literal);
    } else if (!has_fields || !append_all(data, fields->arguments)) {
      return false;
    }
  }
  return true;
}

}  // namespace

rt::String words_of_literal(const std::string& text) {
  const std::string padded = text + std::string(sizeof(rt::String), '\0');
  rt::String string = rt::String::borrow(padded.data(), text.size());
  if (!string.is_inline()) string.data = nullptr;
  return string;
}

std::optional<Data> constant_words(const std::vector<typed::Argument>& values) {
  Data data;
  if (!append_all(data, values) || data.fields.empty()) return std::nullopt;
  return data;
}

}  // namespace pipec::ir
