#include "runtime/io/parquet/module/shredding.h"

#include <parquet/column_writer.h>

#include <bit>

#include "runtime/values/maps.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::parquet_io {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::NodeVector;
using parquet::schema::PrimitiveNode;
using Physical = parquet::Type;

bool has_fields(const Type* type) {
  return type->kind == Kind::kRecord || type->kind == Kind::kTuple || type->kind == Kind::kUnit;
}

NodePtr value_node(const std::string& name, Repetition::type repetition, Kind kind) {
  const auto make = [&](std::shared_ptr<const LogicalType> logical, Physical::type physical) {
    return PrimitiveNode::Make(name, repetition, std::move(logical), physical);
  };
  switch (kind) {
    case Kind::kBool:
      return make(LogicalType::None(), Physical::BOOLEAN);
    case Kind::kInt:
      return make(LogicalType::None(), Physical::INT64);
    case Kind::kFloat:
      return make(LogicalType::None(), Physical::DOUBLE);
    case Kind::kDate:
      return make(LogicalType::Date(), Physical::INT32);
    case Kind::kTimestamp:
      return make(LogicalType::Timestamp(true, LogicalType::TimeUnit::MICROS), Physical::INT64);
    default:
      return make(LogicalType::String(), Physical::BYTE_ARRAY);
  }
}

class Planner {
 public:
  NodeVector fields(const Type* type, int offset) {
    NodeVector nodes;
    for (std::size_t i = 0; i < type->parts.size(); ++i) {
      const std::string name =
          type->kind == Kind::kRecord ? type->field_names[i] : "_" + std::to_string(i + 1);
      nodes.push_back(node(name, type->parts[i], offset + type->offsets[i]));
    }
    if (nodes.empty()) {
      strands.emplace_back(turns_, offset, nullptr);
      nodes.push_back(
          PrimitiveNode::Make(kValueColumn, Repetition::OPTIONAL, LogicalType::Null(), Physical::INT32));
    }
    return nodes;
  }

  NodePtr node(const std::string& name, const Type* type, int offset,
               Repetition::type repetition = Repetition::REQUIRED) {
    if (type->kind == Kind::kDesc) return node(name, type->parts[0], offset, repetition);
    if (has_fields(type)) return GroupNode::Make(name, repetition, fields(type, offset));
    if (type->parts.empty()) {
      strands.emplace_back(turns_, offset, type);
      return value_node(name, repetition, type->kind);
    }
    if (type->kind == Kind::kOption && repetition == Repetition::OPTIONAL) {
      return GroupNode::Make(name, repetition, {node(kValueColumn, type, offset)});
    }
    turns_.push_back({type, offset});
    NodePtr entered = enter(name, type, repetition);
    turns_.pop_back();
    return entered;
  }

  std::vector<Strand> strands;

 private:
  NodePtr enter(const std::string& name, const Type* type, Repetition::type repetition) {
    const Type* first = type->parts[0];
    if (type->kind == Kind::kOption) return node(name, first, 1, Repetition::OPTIONAL);
    if (type->kind != Kind::kMap) {
      const NodePtr items = GroupNode::Make("list", Repetition::REPEATED, {node("element", first, 0)});
      return GroupNode::Make(name, repetition, {items}, LogicalType::List());
    }
    const NodePtr entries =
        GroupNode::Make("key_value", Repetition::REPEATED,
                        {node("key", first, 0), node("value", type->parts[1], first->words)});
    // The format forbids null keys, so a Map with such keys is a plain list of pairs.
    return GroupNode::Make(name, repetition, {entries},
                           first->kind == Kind::kOption ? LogicalType::List() : LogicalType::Map());
  }

  std::vector<Strand::Turn> turns_;
};

}  // namespace

/// Each turn that is taken raises the definition level by one.
void Strand::follow(std::size_t turn, const Word* value, Level repetition, Level lists) {
  for (; turn < turns_.size(); ++turn) {
    const Type* type = turns_[turn].type;
    value += turns_[turn].offset;
    if (type->kind == Kind::kOption) {
      if (value[0] == 0) break;
      continue;
    }
    const List& items = as_list(value);
    if (items.length() == 0) break;
    const auto level = static_cast<Level>(lists + 1);
    const Word* item = nullptr;
    for (std::int64_t i = 0; i < items.length(); ++i) {
      item = type->kind == Kind::kList ? items.items() + i * type->parts[0]->words : map_next(items, item);
      follow(turn + 1, item, i == 0 ? repetition : level, level);
    }
    return;
  }
  if (entries_ == definitions_.size()) make_room(2 * entries_);
  definitions_[entries_] = static_cast<Level>(turn);
  repetitions_[entries_++] = repetition;
  // Nulls cannot be predicted, so the place is noted either way.
  values_[value_count_] = value + offset_;
  value_count_ += turn == turns_.size() && type_ != nullptr ? 1 : 0;
}

void Strand::make_room(std::size_t entries) {
  if (entries <= definitions_.size()) return;
  definitions_.resize(entries);
  repetitions_.resize(entries);
  values_.resize(entries);
  stored_.resize(entries);
}

template <typename Stored, typename Convert>
void Strand::write_values(parquet::ColumnWriter& writer, Convert convert) {
  auto* stored = reinterpret_cast<Stored::c_type*>(stored_.data());
  for (std::size_t i = 0; i < value_count_; ++i) stored[i] = convert(values_[i]);
  static_cast<parquet::TypedColumnWriter<Stored>&>(writer).WriteBatch(
      static_cast<std::int64_t>(entries_), definitions_.data(), repetitions_.data(), stored);
}

void Strand::write(Batch rows, std::size_t row_words, parquet::ColumnWriter& writer) {
  make_room(rows.count);
  if (turns_.empty() && type_ != nullptr) {
    entries_ = value_count_ = rows.count;
    for (std::size_t i = 0; i < rows.count; ++i) values_[i] = rows.rows + i * row_words + offset_;
  } else {
    entries_ = value_count_ = 0;
    for (std::size_t i = 0; i < rows.count; ++i) follow(0, rows.rows + i * row_words, 0, 0);
  }
  switch (writer.type()) {
    case Physical::BOOLEAN:
      return write_values<parquet::BooleanType>(writer, [](const Word* value) { return *value != 0; });
    case Physical::INT32:
      return write_values<parquet::Int32Type>(
          writer, [](const Word* value) { return static_cast<std::int32_t>(*value); });
    case Physical::INT64:
      return write_values<parquet::Int64Type>(
          writer, [](const Word* value) { return static_cast<std::int64_t>(*value); });
    case Physical::DOUBLE:
      return write_values<parquet::DoubleType>(
          writer, [](const Word* value) { return std::bit_cast<double>(*value); });
    default:
      return write_values<parquet::ByteArrayType>(
          writer, [](const Word* value) { return parquet::ByteArray(as_string(value).view()); });
  }
}

Shredding plan_shredding(const Type* row_type) {
  Planner planner;
  const NodeVector columns = has_fields(row_type) ? planner.fields(row_type, 0)
                                                  : NodeVector{planner.node(kValueColumn, row_type, 0)};
  return {std::static_pointer_cast<GroupNode>(GroupNode::Make("schema", Repetition::REQUIRED, columns)),
          std::move(planner.strands)};
}

}  // namespace pipec::rt::parquet_io
