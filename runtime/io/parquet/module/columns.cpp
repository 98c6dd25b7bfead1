#include "runtime/io/parquet/module/columns.h"

#include <parquet/exception.h>
#include <parquet/schema.h>

namespace pipec::rt::parquet_io {
namespace {

using parquet::schema::GroupNode;
using parquet::schema::Node;

constexpr int kMaxDepth = 100;

const GroupNode& as_group(const Node& node) {
  return static_cast<const GroupNode&>(node);
}

/// Whether the repeated node in a list only wraps the item, by the format's rules for backward compatibility.
bool wraps_item(const Node& repeated, const Node& list) {
  return repeated.is_group() && as_group(repeated).field_count() == 1 && repeated.name() != "array" &&
         repeated.name() != list.name() + "_tuple";
}

class TreeBuilder {
 public:
  explicit TreeBuilder(const parquet::SchemaDescriptor& schema) : schema_(schema) {}

  /// Fills in the shape and the parts, as if the node were not repeated.
  Column content(const Node& node, Column column) {
    if (++depth_ > kMaxDepth) throw parquet::ParquetException("its columns nest more than 100 deep");
    column.first_leaf = leaves_;
    if (node.is_primitive()) {
      column.shape = Column::Shape::kValue;
      ++leaves_;
    } else if (const GroupNode& group = as_group(node); is_list(group)) {
      const Node& repeated = *group.field(0);
      column.shape = Column::Shape::kList;
      column.is_map =
          !group.logical_type()->is_list() && repeated.is_group() && as_group(repeated).field_count() == 2;
      column.parts.push_back(wraps_item(repeated, group)
                                 ? field(*as_group(repeated).field(0), item_of(column))
                                 : content(repeated, item_of(column)));
    } else {
      for (int i = 0; i < group.field_count(); ++i) {
        const std::string& name = group.field(i)->name();
        column.parts.push_back(
            field(*group.field(i), {.name = name,
                                    .path = column.path.empty() ? name : column.path + "." + name,
                                    .defined = column.defined,
                                    .repeated = column.repeated}));
      }
    }
    if (leaves_ > column.first_leaf) column.stored = schema_.Column(column.first_leaf);
    --depth_;
    return column;
  }

 private:
  static bool is_list(const GroupNode& group) {
    const bool is_marked = group.logical_type()->is_list() || group.logical_type()->is_map() ||
                           group.converted_type() == parquet::ConvertedType::MAP_KEY_VALUE;
    return is_marked && group.field_count() == 1 && group.field(0)->is_repeated();
  }

  static Column item_of(const Column& list) {
    return {.name = list.name,
            .path = list.path,
            .defined = static_cast<Level>(list.defined + 1),
            .repeated = static_cast<Level>(list.repeated + 1)};
  }

  /// `column` has its names, and the levels of what holds it.
  Column field(const Node& node, Column column) {
    if (node.is_repeated()) {
      const Column& item = column.parts.emplace_back(content(node, item_of(column)));
      column.shape = Column::Shape::kList;
      column.first_leaf = item.first_leaf;
      column.stored = item.stored;
      return column;
    }
    column.is_nullable = node.is_optional();
    if (column.is_nullable) ++column.defined;
    return content(node, std::move(column));
  }

  const parquet::SchemaDescriptor& schema_;
  int leaves_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<std::string> Column::part_names() const {
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const Column& part : parts) names.push_back(part.name);
  return names;
}

std::string Column::describe() const {
  if (shape == Shape::kGroup) return "groups of " + std::to_string(parts.size()) + " fields";
  if (shape == Shape::kList) return is_map ? "maps" : "lists";
  const std::string logical = stored->logical_type()->ToString();
  return (logical == "None" ? parquet::TypeToString(stored->physical_type())
                            : logical.substr(0, logical.find('('))) +
         " values";
}

Column columns_of(const parquet::SchemaDescriptor& schema) {
  return TreeBuilder(schema).content(*schema.group_node(), {});
}

}  // namespace pipec::rt::parquet_io
