// The lineage graph, drawn as version control draws a history: an RDD a line, and edges in lanes beside them.
#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "runtime/report/formats.h"
#include "runtime/report/html.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kMostNodes = 500;
constexpr int kLine = 28;
constexpr int kLane = 18;

struct Spot {
  int line = 0;
  int lane = 0;
  int last_child_line = 0;

  int x() const { return lane * kLane + kLane / 2; }
  int y() const { return line * kLine + kLine / 2; }
};

/// A node has the first lane that is free, and keeps it down to its last child.
std::map<std::int64_t, Spot> lay_out(std::span<const NodeRecord> nodes) {
  std::map<std::int64_t, Spot> spots;
  for (int line = 0; const NodeRecord& node : nodes) {
    spots[node.id] = {line, 0, line};
    for (const std::int64_t parent : node.parents) {
      if (spots.contains(parent)) spots[parent].last_child_line = line;
    }
    ++line;
  }
  std::vector<int> taken_until;
  for (const NodeRecord& node : nodes) {
    Spot& spot = spots[node.id];
    auto lane = std::ranges::find_if(taken_until, [&](int line) { return line <= spot.line; });
    if (lane == taken_until.end()) lane = taken_until.insert(lane, 0);
    *lane = spot.last_child_line;
    spot.lane = static_cast<int>(lane - taken_until.begin());
  }
  return spots;
}

}  // namespace

void draw_lineage(Html& html, const JobReport& report) {
  const std::span nodes = std::span(report.nodes).first(std::min(report.nodes.size(), kMostNodes));
  const std::map<std::int64_t, Spot> spots = lay_out(nodes);
  int lanes = 1;
  for (const auto& [id, spot] : spots) lanes = std::max(lanes, spot.lane + 1);

  html.add(R"(<div class="lineage"><svg width="{}" height="{}" role="img" aria-label="Lineage graph">)",
           lanes * kLane, nodes.size() * kLine);
  for (const NodeRecord& node : nodes) {
    const Spot& to = spots.at(node.id);
    for (const std::int64_t parent : node.parents) {
      if (!spots.contains(parent)) continue;
      const Spot& from = spots.at(parent);
      html.add(R"(<path class="edge{}" d="M{} {}V{}Q{} {} {} {}"/>)", node.shuffles ? " wide" : "", from.x(),
               from.y(), to.y() - kLine / 2, from.x(), to.y(), to.x(), to.y());
    }
  }
  for (const NodeRecord& node : nodes) {
    html.add(R"(<circle class="node{}" cx="{}" cy="{}" r="5"/>)", node.cached ? " cached" : "",
             spots.at(node.id).x(), spots.at(node.id).y());
  }
  html.add("</svg><ol>\n");
  for (const NodeRecord& node : nodes) {
    html.add("<li><b>{}</b> <span>{} partition{}{}{}</span> <code>{}</code></li>\n", node.label,
             node.partitions, node.partitions == 1 ? "" : "s", node.shuffles ? ", shuffled" : "",
             node.cached ? ", cached" : "", place_of(node.site));
  }
  html.add("</ol></div>\n");
  if (nodes.size() < report.nodes.size()) {
    html.add("<p>These are the first {} of {} RDDs. The JSON report has all.</p>\n", nodes.size(),
             report.nodes.size());
  }
}

}  // namespace pipec::rt
