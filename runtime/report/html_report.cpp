#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "runtime/report/formats.h"
#include "runtime/report/html.h"
#include "runtime/report/stage_totals.h"
#include "runtime/report/units.h"

namespace pipec::rt {
namespace {

constexpr char kStyle[] = {
#pragma clang diagnostic ignored "-Wc23-extensions"
#embed "report.css" suffix(, 0)
};

constexpr std::size_t kMostStages = 2000;
constexpr std::size_t kMostNodes = 30;

std::string bytes_or_dash(std::int64_t bytes) {
  return bytes > 0 ? bytes_text(double(bytes)) : "–";
}

void add_summary(Html& html, const JobReport& report) {
  StageTotals totals;
  for (const StageRecord& stage : report.stages) totals.add(stage);
  html.add("<h1>{}</h1>\n<dl>", report.name);
  const auto add_figure = [&](const char* name, const std::string& value) {
    html.add("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  };
  add_figure("Result", report.error.empty() ? "succeeded" : "failed");
  add_figure("Time", seconds_text(report.seconds));
  add_figure("Ranks × threads", fmt::format("{} × {}", report.ranks, report.threads));
  add_figure("Stages", std::to_string(report.stages.size()));
  add_figure("Shuffled", bytes_or_dash(totals.shuffle_bytes));
  add_figure("Spilled", bytes_or_dash(totals.spilled_bytes));
  add_figure("Lost ranks", std::to_string(report.losses.size()));
  html.add("</dl>\n");
  if (!report.error.empty()) html.add("<pre class=\"bad\">{}</pre>\n", report.error);
}

void add_losses(Html& html, const JobReport& report) {
  if (report.losses.empty()) return;
  html.add("<h2>Lost ranks</h2>\n<table><tr><th>Rank<th>Lost after<th>Partitions rebuilt\n");
  for (const LossRecord& loss : report.losses) {
    html.add("<tr><td>{}<td>{}<td>{}\n", loss.rank, seconds_text(loss.time), loss.rebuilt_partitions);
  }
  html.add("</table>\n");
}

void add_counters(Html& html, const JobReport& report) {
  if (report.counters.empty()) return;
  html.add("<h2>Counters</h2>\n<table>\n");
  for (const CounterRecord& counter : report.counters) {
    html.add("<tr><td class=\"name\">{}<td>{}\n", counter.name, counter.value);
  }
  html.add("</table>\n");
}

/// The first few, in the order in which they were made.
std::vector<const NodeRecord*> nodes_of(const StageRecord& stage, const JobReport& report) {
  std::vector<const NodeRecord*> nodes;
  for (const std::int64_t id : std::set(stage.nodes.begin(), stage.nodes.end())) {
    const auto node = std::ranges::lower_bound(report.nodes, id, {}, &NodeRecord::id);
    if (node != report.nodes.end() && node->id == id && nodes.size() < kMostNodes) nodes.push_back(&*node);
  }
  return nodes;
}

void add_source(Html& html, const std::vector<const NodeRecord*>& nodes) {
  std::set<std::string_view> shown;
  for (const NodeRecord* node : nodes) {
    const std::string_view place = place_of(node->site);
    const std::string_view file_and_line = place.substr(0, place.rfind(':'));
    if (place.size() == node->site.size() || !shown.insert(file_and_line).second) continue;
    const std::string_view excerpt = std::string_view(node->site).substr(place.size() + 1);
    html.add("<pre><code>{}</code>{}</pre>", file_and_line, excerpt.substr(0, excerpt.find('\n')));
  }
}

void add_stages(Html& html, const JobReport& report) {
  html.add(
      "<h2>Stages</h2>\n<table class=\"stages\"><tr><th>#<th class=\"name\">Stage and source<th>Time<th>Tasks"
      "<th>Rows<th>Read<th>Shuffled<th>Spilled<th title=\"The longest task's time over the mean\">Skew\n");
  for (std::size_t i = 0; i < std::min(report.stages.size(), kMostStages); ++i) {
    const StageRecord& stage = report.stages[i];
    const bool took_long = stage.end - stage.start > report.seconds / 5;
    html.add(
        R"(<tr id="stage-{0}"><td>{0}<i class="{1}"></i><td class="name"><details{2}><summary>{3}</summary>)",
        i + 1, stage_colour(i), took_long ? " open" : "", stage.label);
    add_source(html, nodes_of(stage, report));

    const StageTotals totals = StageTotals::of(stage);
    html.add("</details><td>{}<td>{}{}<td>{}<td>{}<td>{}<td>{}<td>{:.1f}×\n",
             seconds_text(stage.end - stage.start), totals.tasks,
             totals.rebuilt_tasks > 0 ? fmt::format(" ({} rebuilt)", totals.rebuilt_tasks) : "",
             count_text(double(totals.rows)), bytes_or_dash(totals.input_bytes),
             bytes_or_dash(totals.shuffle_bytes), bytes_or_dash(totals.spilled_bytes), totals.skew());
  }
  html.add("</table>\n");
  if (report.stages.size() > kMostStages) {
    html.add("<p>These are the first {} stages. The JSON report has all.</p>\n", kMostStages);
  }
}

}  // namespace

std::string html_report(const JobReport& report) {
  Html html;
  html.add("<title>{}: job report</title>\n", report.name);
  add_summary(html, report);
  add_losses(html, report);
  add_counters(html, report);
  if (!report.stages.empty()) {
    html.add("<h2>Timeline</h2>\n");
    draw_timeline(html, report);
    add_stages(html, report);
    html.add("<h2>Lineage</h2>\n");
    draw_lineage(html, report);
  }
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
{}</style>
{}</html>
)",
                     kStyle, html.text());
}

}  // namespace pipec::rt
