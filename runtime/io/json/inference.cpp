// The record that fits every row of a JSON file.
#include <algorithm>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/io/json/escapes.h"
#include "runtime/io/json/runs.h"
#include "runtime/io/json/tokens.h"
#include "runtime/io/schema/schema.h"
#include "runtime/values/time_text.h"

namespace pipec::rt {
namespace json {
namespace {

/// Deeper values are kept as JSON text.
constexpr int kDeepestType = 16;
/// Objects with more distinct keys than this have data for keys, and so have those with fewer that seldom
/// share them.
constexpr std::size_t kMostFields = 1000;
constexpr std::size_t kMostSparseFields = 32;

/// What values have been seen in one place.
class Sample {
 public:
  /// Takes one valid value, and gives the token after it.
  Token add(const Document& document, Token token, int depth) {
    ++count_;
    const char first = document.first_byte(token);
    if (first != '{' && first != '[') {
      forms_ |= first == '"' ? form_of_string(document.quoted(token))
                             : form_of_word(document.source(token, token + 1));
      return token + 1;
    }
    if (depth == kDeepestType) {
      forms_ |= kText;
      return skip_value(document, token);
    }
    forms_ |= first == '{' ? kObject : kArray;
    objects_ += first == '{' ? 1 : 0;
    if (is_closing(document.first_byte(token + 1))) return token + 2;
    while (!is_closing(document.first_byte(token))) {
      token = first == '{' ? field(key_at(document, token + 1), depth).add(document, token + 3, depth + 1)
                           : items().add(document, token + 1, depth + 1);
    }
    return token + 1;
  }

  const Type* type(const std::string& name, bool may_be_absent = false) {
    const Type* payload = payload_type(name);
    return may_be_absent || (forms_ & kNull) != 0 ? Type::of(Kind::kOption, {payload}) : payload;
  }

  const Type* record_type(const std::string& name) {
    std::vector<const Type*> types;
    types.reserve(names_.size());
    for (const std::string& key : names_)
      types.push_back(fields_[key]->type(key, fields_[key]->count_ < objects_));
    return Type::record(name, names_, types);
  }

  bool has_fields() const { return !names_.empty(); }

 private:
  enum Form : unsigned {
    kNull = 1 << 0,
    kBool = 1 << 1,
    kSmallInt = 1 << 2,  // A Float holds it exactly.
    kLargeInt = 1 << 3,
    kFloat = 1 << 4,
    kQuotedFloat = 1 << 5,
    kDate = 1 << 6,
    kTimestamp = 1 << 7,
    kText = 1 << 8,
    kArray = 1 << 9,
    kObject = 1 << 10,
  };

  static bool is_closing(char c) { return c == '}' || c == ']'; }

  static std::string key_at(const Document& document, Token token) {
    std::string key(document.quoted(token));
    key.resize(unescape(document.quoted(token), key.data()) - key.data());
    return key;
  }

  static Form form_of_string(std::string_view text) {
    constexpr std::size_t kDateSize = 10;
    constexpr std::size_t kMicrosEnd = std::size("2014-02-28T09:30:00.000000") - 1;
    if (text == "NaN" || text == "Infinity" || text == "-Infinity") return kQuotedFloat;
    std::int64_t time = 0;
    if (!parse_iso_date(text.substr(0, kDateSize), time)) return kText;
    if (text.size() == kDateSize) return kDate;
    const bool has_nanos = text.contains('.') &&
                           text.find_first_not_of("0123456789", text.find('.') + 1) > kMicrosEnd &&
                           text.size() > kMicrosEnd;
    return !has_nanos && parse_iso_timestamp(text, time) ? kTimestamp : kText;
  }

  static Form form_of_word(std::string_view word) {
    constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
    if (word == "null") return kNull;
    if (word == "true" || word == "false") return kBool;
    if (word.find_first_not_of("-0123456789") != std::string_view::npos) return kFloat;
    std::int64_t number = 0;
    if (!parse_int(word, number)) return kText;
    return number >= -kLargestExact && number <= kLargestExact ? kSmallInt : kLargeInt;
  }

  Sample& items() {
    if (items_ == nullptr) items_ = std::make_unique<Sample>();
    return *items_;
  }

  Sample& field(const std::string& key, int depth) {
    if (names_.size() > kMostFields && depth == 0)
      throw JobError("its rows have more than 1000 different keys");
    if (names_.size() > kMostFields) become_map();
    if (is_map_) return items();
    std::unique_ptr<Sample>& sample = fields_[key];
    if (sample == nullptr) {
      sample = std::make_unique<Sample>();
      names_.push_back(key);
    }
    return *sample;
  }

  void become_map() {
    is_map_ = true;
    for (const std::string& key : names_) items().absorb(*fields_[key]);
    names_.clear();
    fields_.clear();
  }

  void absorb(Sample& other) {
    forms_ |= other.forms_;
    count_ += other.count_;
    objects_ += other.objects_;
    if (other.is_map_) become_map();
    if (other.items_ != nullptr) items().absorb(*other.items_);
    for (const std::string& key : other.names_) field(key, 1).absorb(*other.fields_[key]);
  }

  bool is_sparse() const {
    std::size_t members = 0;
    for (const auto& [key, sample] : fields_) members += sample->count_;
    return names_.size() > kMostSparseFields && members * 10 < objects_ * names_.size();
  }

  const Type* payload_type(const std::string& name) {
    const unsigned forms = forms_ & ~kNull;
    const auto are_all = [&](unsigned allowed) { return forms != 0 && (forms & ~allowed) == 0; };
    if (are_all(kBool)) return Type::of(Kind::kBool);
    if (are_all(kSmallInt | kLargeInt)) return Type::of(Kind::kInt);
    if (are_all(kSmallInt | kFloat | kQuotedFloat) && forms != kQuotedFloat) return Type::of(Kind::kFloat);
    if (are_all(kDate)) return Type::of(Kind::kDate);
    if (are_all(kDate | kTimestamp)) return Type::of(Kind::kTimestamp);
    if (are_all(kArray)) return Type::of(Kind::kList, {items().type(name)});
    if (!are_all(kObject)) return Type::of(Kind::kString);
    if (has_fields() && !is_sparse()) return record_type(name);
    become_map();
    return Type::of(Kind::kMap, {Type::of(Kind::kString), items().type(name)});
  }

  unsigned forms_ = 0;
  std::size_t count_ = 0;
  std::size_t objects_ = 0;
  bool is_map_ = false;
  std::unique_ptr<Sample> items_;  // Of arrays, or the values of a map.
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::unique_ptr<Sample>> fields_;
};

}  // namespace
}  // namespace json

Schema infer_json_schema(TextFile& text) {
  using namespace json;
  const Framing framing = framing_of(text);
  Sample rows;
  Tokenizer tokenizer;
  std::string storage;
  bool has_bad_rows = false;
  const RunVisitor add_row = [&](const Run& row) {
    Document document;
    SyntaxError error;
    const char* fault = tokenizer.scan(terminated(row.text, storage), document);
    if (fault == kNotUtf8) throw JobError("it is not UTF-8");
    if (fault == nullptr && document.first_byte(document.begin) == '{' &&
        check_value(document, document.begin, error) == document.end) {
      rows.add(document, document.begin, 0);
    } else {
      has_bad_rows = true;
    }
    return true;
  };
  const RunVisitor add_run = [&](const Run& run) { return visit_rows(run, framing, add_row); };
  const TextRange all = {0, text.is_divisible() ? text.file().size : INT64_MAX};
  try {
    ArrayIndex index;
    framing == Framing::kLines ? visit_lines(text, all, add_run) : visit_array(text, all, index, add_run);
  } catch (const BrokenArray& broken) {
    throw JobError(broken.cause);
  }
  if (!rows.has_fields()) throw JobError("it holds no objects, one a line or in one array");
  Schema schema = {rows.record_type("Row"), "json"};
  if (has_bad_rows) schema.options.emplace_back(R"(onError = "skip")");
  return schema;
}

}  // namespace pipec::rt
