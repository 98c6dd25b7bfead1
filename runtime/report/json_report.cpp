#include <nlohmann/json.hpp>

#include "runtime/report/formats.h"
#include "runtime/report/stage_totals.h"

namespace pipec::rt {

using Json = nlohmann::ordered_json;

// nlohmann finds these by the namespace of their records.

void to_json(Json& json, const TaskRecord& task) {
  json = {{"rank", task.rank},
          {"thread", task.thread},
          {"partition", task.partition},
          {"rebuilt", task.rebuilt},
          {"start", task.start},
          {"seconds", task.end - task.start},
          {"rows", task.rows},
          {"input_bytes", task.input_bytes},
          {"shuffle_bytes", task.shuffle_bytes},
          {"spilled_bytes", task.spilled_bytes}};
}

void to_json(Json& json, const StageRecord& stage) {
  const StageTotals totals = StageTotals::of(stage);
  json = {{"label", stage.label},
          {"nodes", stage.nodes},
          {"start", stage.start},
          {"seconds", stage.end - stage.start},
          {"rows", totals.rows},
          {"input_bytes", totals.input_bytes},
          {"shuffle_bytes", totals.shuffle_bytes},
          {"spilled_bytes", totals.spilled_bytes},
          {"skew", totals.skew()},
          {"rebuilt_tasks", totals.rebuilt_tasks},
          {"tasks", stage.tasks}};
}

void to_json(Json& json, const NodeRecord& node) {
  json = {{"id", node.id},
          {"label", node.label},
          {"source", place_of(node.site)},
          {"partitions", node.partitions},
          {"parents", node.parents},
          {"shuffles", node.shuffles},
          {"cached", node.cached}};
}

void to_json(Json& json, const LossRecord& loss) {
  json = {{"rank", loss.rank}, {"time", loss.time}, {"rebuilt_partitions", loss.rebuilt_partitions}};
}

std::string json_report(const JobReport& report) {
  Json counters = Json::object();
  for (const CounterRecord& counter : report.counters) counters[counter.name] = counter.value;
  const Json json = {{"job", report.name},
                     {"succeeded", report.error.empty()},
                     {"error", report.error.empty() ? Json() : Json(report.error)},
                     {"ranks", report.ranks},
                     {"threads", report.threads},
                     {"seconds", report.seconds},
                     {"counters", counters},
                     {"lost_ranks", report.losses},
                     {"nodes", report.nodes},
                     {"stages", report.stages}};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace pipec::rt
