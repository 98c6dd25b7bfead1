#include "runtime/io/json/plan.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "runtime/io/scan/columns.h"

namespace pipec::rt::json {

Member Member::none;

class MemberTable {
 public:
  /// Objects whose keys are data would grow the table without end.
  static constexpr std::size_t kCapacity = 4096;

  std::deque<Member> members;
  std::unordered_map<std::string_view, Member*> by_spelling;
  std::unordered_map<std::string_view, Step*> by_name;
  std::unordered_map<std::string, Step*> by_loose_name;
  Member overflow;
};

namespace {

using Action = Step::Action;

Action action_for(Kind kind) {
  switch (kind) {
    case Kind::kInt:
      return Action::kInt;
    case Kind::kFloat:
      return Action::kFloat;
    case Kind::kBool:
      return Action::kBool;
    case Kind::kString:
      return Action::kString;
    case Kind::kDate:
    case Kind::kTimestamp:
      return Action::kTime;
    case Kind::kOption:
      return Action::kOption;
    case Kind::kRecord:
      return Action::kRecord;
    case Kind::kList:
    case Kind::kSet:
      return Action::kList;
    case Kind::kMap:
      return Action::kMap;
    default:
      return Action::kTuple;
  }
}

void index_fields(Step& record) {
  record.parts.emplace_back();
  record.members = std::make_unique<MemberTable>();
  for (std::size_t i = 0; i < record.type->parts.size(); ++i) {
    Step& field = record.parts[i];
    record.members->by_name.emplace(record.type->field_names[i], &field);
    record.members->by_loose_name.emplace(loose_name(record.type->field_names[i]), &field);
    if (field.action != Action::kSkip && field.action != Action::kOption) record.required.push_back(&field);
  }
}

/// `used` has a '1' or a '0' for each leaf of the type, or is empty if all are used.
Step plan(const Type* type, std::string_view used, const std::string& path,
          const std::vector<bool>& supplied = {}) {
  if (type->kind == Kind::kDesc) return plan(type->parts[0], used, path);
  Step step;
  step.action = action_for(type->kind);
  step.type = type;
  step.path = path;
  if (type->is_reference()) used = {};
  if (type->kind == Kind::kOption && !used.empty()) used.remove_prefix(1);

  int offset = type->kind == Kind::kOption ? 1 : 0;
  for (std::size_t i = 0; i < type->parts.size(); ++i) {
    const Type* part = type->parts[i];
    const std::string_view part_used = used.substr(0, part->leaves.size());
    used.remove_prefix(part_used.size());
    const bool is_field = type->kind == Kind::kRecord;
    const bool is_unused = type->kind != Kind::kOption && !part_used.empty() && !part_used.contains('1');
    if (is_unused || (i < supplied.size() && supplied[i])) {
      step.parts.emplace_back();
    } else {
      step.parts.push_back(
          plan(part, part_used, !is_field ? path : (path.empty() ? "" : path + ".") + type->field_names[i]));
    }
    step.parts.back().offset = offset;
    offset += part->words;
  }
  if (type->kind == Kind::kRecord) index_fields(step);
  return step;
}

}  // namespace

Step::Step() = default;
Step::Step(Step&&) noexcept = default;
Step::~Step() = default;

Member* Step::find_member(std::string_view spelling) const {
  const auto known = members->by_spelling.find(spelling);
  return known == members->by_spelling.end() ? nullptr : known->second;
}

Member& Step::member(std::string_view spelling, std::string_view key) {
  const bool is_full = members->members.size() == MemberTable::kCapacity;
  Member& member = is_full ? members->overflow : members->members.emplace_back();
  member.step = &parts.back();
  member.is_loose = false;
  if (const auto exact = members->by_name.find(key); exact != members->by_name.end()) {
    member.step = exact->second;
  } else if (const auto loose = members->by_loose_name.find(loose_name(key));
             loose != members->by_loose_name.end()) {
    member.step = loose->second;
    member.is_loose = true;
  }
  member.is_long = spelling.size() > Member::kHeadBytes;
  if (is_full) return member;

  member.spelling = spelling;
  member.head_bits = (1U << spelling.copy(member.head, Member::kHeadBytes)) - 1;
  members->by_spelling.emplace(member.spelling, &member);
  return member;
}

Step plan_decoding(const Type* type, const Demand& demand, const std::vector<bool>& supplied) {
  return plan(type, demand.used_leaves, "", supplied);
}

}  // namespace pipec::rt::json
