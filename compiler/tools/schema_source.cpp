#include "compiler/tools/schema_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "runtime/io/scan/columns.h"
#include "runtime/io/schema/schema.h"
#include "runtime/io/support.h"
#include "runtime/values/utf8.h"

namespace pipec {
namespace {

bool is_word_character(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0;
}

/// "Unit price", "UNIT_PRICE" and "UnitPrice" all give "UnitPrice".
std::string pascal_case(std::string_view name) {
  const bool shouts = std::ranges::none_of(name, [](unsigned char byte) { return std::islower(byte) != 0; });
  std::string joined;
  bool starts_word = true;
  for (const unsigned char byte : name) {
    if (std::isalnum(byte) != 0)
      joined += static_cast<char>(starts_word ? std::toupper(byte) : shouts ? std::tolower(byte) : byte);
    starts_word = std::isalnum(byte) == 0;
  }
  return joined;
}

std::string camel_case(std::string_view name) {
  std::string joined = pascal_case(name);
  // An acronym at the start is lowered whole: URLPath gives urlPath.
  const auto is_upper = [&](std::size_t i) {
    return std::isupper(static_cast<unsigned char>(joined[i])) != 0;
  };
  const auto is_lower = [&](std::size_t i) {
    return std::islower(static_cast<unsigned char>(joined[i])) != 0;
  };
  for (std::size_t i = 0; is_upper(i) && (i == 0 || !is_lower(i + 1)); ++i)
    joined[i] = static_cast<char>(std::tolower(joined[i]));
  return joined;
}

bool starts_with_letter(const std::string& name) {
  return std::isalpha(static_cast<unsigned char>(name[0])) != 0;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '$') literal += '\\';
    literal += std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? fmt::format("\\u{{{:x}}}", byte)
                                                                   : std::string(1, byte);
  }
  return literal + '"';
}

/// Declares a record and those within it, with names in the style of Pipe that still match the file's.
class RecordPrinter {
 public:
  std::string spell(const rt::Type* type, const std::string& wanted_name) {
    if (type->kind == rt::Kind::kRecord) return declare(type, wanted_name);
    if (type->parts.empty()) return type->name;
    std::string parts;
    for (const rt::Type* part : type->parts) parts += (parts.empty() ? "" : ", ") + spell(part, wanted_name);
    if (type->kind == rt::Kind::kTuple) return "(" + parts + ")";
    return fmt::format("{}[{}]", type->name.substr(0, type->name.find('[')), parts);
  }

  std::string declarations;

 private:
  std::string declare(const rt::Type* record, const std::string& wanted_name) {
    std::string& name = name_of_record_[record];
    if (!name.empty()) return name;
    name = wanted_name;
    for (int n = 2; !taken_names_.insert(name).second; ++n) name = fmt::format("{}{}", wanted_name, n);

    std::multiset<std::string> loose_names;
    for (const std::string& column : record->field_names) loose_names.insert(rt::loose_name(column));
    std::string text = fmt::format("record {} {{\n", name);
    for (std::size_t i = 0; i < record->parts.size(); ++i) {
      const std::string& column = record->field_names[i];
      const bool is_unique = loose_names.count(rt::loose_name(column)) == 1;
      const bool is_repeated = !is_unique && std::ranges::count(record->field_names, column) > 1;
      const std::string field = is_repeated ? "" : field_for(column, is_unique);
      const std::string inner_name = pascal_case(column);
      text +=
          field.empty()
              ? fmt::format("  // No field can name the column {}.\n", rt::quote_excerpt(column))
              : fmt::format("  {}: {},\n", field,
                            spell(record->parts[i], starts_with_letter(inner_name) ? inner_name : "Item"));
    }
    declarations = text + "}\n" + (declarations.empty() ? "" : "\n") + declarations;
    return name;
  }

  /// Empty if there is none. Unless it `is_unique` when matched loosely, a column is matched only exactly.
  static std::string field_for(std::string column, bool is_unique) {
    const std::string camel = camel_case(column);
    if (is_unique && starts_with_letter(camel) && rt::loose_name(camel) == rt::loose_name(column))
      return camel;
    if (starts_with_letter(column) && std::ranges::all_of(column, is_word_character)) return column;
    if (is_unique) std::ranges::replace_if(column, rt::is_ascii_space, ' ');
    if (is_unique && column.empty()) column = "_";
    const auto is_barred = [](unsigned char byte) { return byte == '`' || std::iscntrl(byte) != 0; };
    return column.empty() || std::ranges::any_of(column, is_barred) ? "" : "`" + column + "`";
  }

  std::map<const rt::Type*, std::string> name_of_record_;
  std::set<std::string> taken_names_ = {"Bool",  "Date",   "Desc",      "Float", "Int",    "List",
                                        "Map",   "None",   "Option",    "RDD",   "Set",    "Some",
                                        "Stats", "String", "Timestamp", "Unit",  "Counter"};
};

}  // namespace

std::string schema_source(const std::string& path) {
  const rt::Schema schema = rt::infer_schema(path);
  RecordPrinter printer;
  std::string text;
  for (const std::string& remark : schema.remarks) text += fmt::format("// {}\n", remark);
  text += fmt::format("// {}[{}]({}", schema.reader, printer.spell(schema.row, "Row"), string_literal(path));
  for (const std::string& option : schema.options) text += ", " + option;
  return text + ")\n" + printer.declarations;
}

}  // namespace pipec
