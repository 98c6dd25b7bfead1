#include "runtime/io/parquet/module/shredding.h"

#include "runtime/io/scan/columns.h"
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
      nodes.push_back(node(field_name(type, i), type->parts[i], offset + type->offsets[i]));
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

[[gnu::always_inline]] inline void Strand::add_entry(std::uint32_t definition, std::uint32_t repetition) {
  if (entries_ == definitions_.size()) make_room(2 * entries_);
  definitions_[entries_] = definition;
  repetitions_[entries_++] = repetition;
}

[[gnu::always_inline]] inline void Strand::add_value(const Word* value, bool is_there) {
  values_[2 * value_count_] = value[0];
  values_[2 * value_count_ + 1] = value[type_->words - 1];
  value_count_ += is_there ? 1 : 0;
}

/// Each turn that is taken raises the definition level by one.
[[gnu::always_inline]] inline void Strand::follow(std::size_t turn, const Word* value,
                                                  std::uint32_t repetition, std::uint32_t lists) {
  const std::size_t turns = turns_.size();
  std::size_t level = turn;
  // Nulls cannot be predicted, so nothing branches on them. All that lies within a None is zero.
  for (; turn < turns; ++turn) {
    value += turns_[turn].offset;
    if (turns_[turn].type->kind == Kind::kOption) {
      level += value[0];
    } else if (as_list(value).length() > 0) {
      return follow_items(turn, as_list(value), repetition, lists + 1);
    } else {
      break;
    }
  }
  add_entry(level, repetition);
  if (turn == turns && type_ != nullptr) add_value(value + offset_, level == turns);
}

void Strand::follow_items(std::size_t turn, const List& items, std::uint32_t repetition,
                          std::uint32_t lists) {
  const Type* type = turns_[turn].type;
  const Word* item = nullptr;
  for (std::int64_t i = 0; i < items.length(); ++i) {
    item = type->kind == Kind::kList ? items.items() + i * type->parts[0]->words : map_next(items, item);
    follow(turn + 1, item, i == 0 ? repetition : lists, lists);
  }
}

void Strand::make_room(std::size_t entries) {
  if (entries <= definitions_.size()) return;
  definitions_.resize(entries);
  repetitions_.resize(entries);
  values_.resize(2 * entries);
}

Shreds Strand::shred(std::span<const Cells> leaf_at_offset, std::size_t first_row, std::size_t rows) {
  if (turns_.empty() && type_ != nullptr) {
    const Cells cells = leaf_at_offset[offset_];
    return {rows, nullptr, nullptr, rows, cells[first_row], cells.stride};
  }
  // The flags of the outer Options are leaves of their own. So is the value, or the List that holds it.
  std::vector<Cells> flags;
  int offset = 0;
  while (flags.size() < turns_.size() && turns_[flags.size()].type->kind == Kind::kOption) {
    offset += turns_[flags.size()].offset;
    flags.push_back(leaf_at_offset[offset]);
  }
  const bool has_list = flags.size() < turns_.size();
  const Cells cells = has_list || type_ != nullptr
                          ? leaf_at_offset[offset + (has_list ? turns_[flags.size()].offset : offset_)]
                          : Cells();

  make_room(rows);
  entries_ = value_count_ = 0;
  for (std::size_t row = first_row; row < first_row + rows; ++row) {
    if (has_list && as_list(cells[row]).length() > 0) {
      follow_items(flags.size(), as_list(cells[row]), 0, 1);
      continue;
    }
    std::uint32_t level = 0;
    for (const Cells& flag : flags) level += *flag[row];
    add_entry(level, 0);
    if (!has_list && type_ != nullptr) add_value(cells[row], level == flags.size());
  }
  return {entries_, definitions_.data(), repetitions_.data(), value_count_, values_.data(), 2};
}

Shredding plan_shredding(const Type* row_type) {
  Planner planner;
  const NodeVector columns = has_fields(row_type) ? planner.fields(row_type, 0)
                                                  : NodeVector{planner.node(kValueColumn, row_type, 0)};
  return {std::static_pointer_cast<GroupNode>(GroupNode::Make("schema", Repetition::REQUIRED, columns)),
          std::move(planner.strands)};
}

}  // namespace pipec::rt::parquet_io
