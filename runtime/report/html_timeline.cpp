// When each thread of each rank was busy, and with which stage.
#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "runtime/report/html.h"
#include "runtime/report/units.h"

namespace pipec::rt {
namespace {

constexpr double kLeft = 64;
constexpr double kWidth = 1000;
constexpr double kTop = 22;
constexpr double kRankGap = 8;
/// Tasks narrower than this join their neighbour, so that the page's size does not grow with the job's.
constexpr double kNarrowest = 1.5;

/// One task, or several short ones.
struct Bar {
  std::size_t stage;
  TaskRecord task;
  int tasks = 1;
};

/// 1, 2 or 5 times a power of ten.
double tick_step(double seconds) {
  const double power = std::pow(10, std::floor(std::log10(seconds / 4)));
  const double ticks = seconds / power;
  return power * (ticks > 20 ? 5 : ticks > 8 ? 2 : 1);
}

/// By rank and thread.
std::map<std::pair<int, int>, std::vector<Bar>> bars_by_lane(const JobReport& report, double scale) {
  std::map<std::pair<int, int>, std::vector<Bar>> lanes;
  for (std::size_t stage = 0; stage < report.stages.size(); ++stage) {
    std::vector<TaskRecord> tasks = report.stages[stage].tasks;
    std::ranges::sort(tasks, {}, &TaskRecord::start);
    for (const TaskRecord& task : tasks) {
      std::vector<Bar>& lane = lanes[{task.rank, task.thread}];
      if (lane.empty() || (task.end - lane.back().task.start) * scale > kNarrowest) {
        lane.push_back({stage, task});
      } else {
        lane.back().task.end = task.end;
        lane.back().task.rows += task.rows;
        ++lane.back().tasks;
      }
    }
  }
  return lanes;
}

}  // namespace

void draw_timeline(Html& html, const JobReport& report) {
  const double seconds = std::max(report.seconds, 1e-4);
  const double scale = kWidth / seconds;
  const auto lanes = bars_by_lane(report, scale);
  int threads = 1;
  for (const auto& [lane, bars] : lanes) threads = std::max(threads, lane.second + 1);
  const double lane_height = std::clamp(400.0 / (report.ranks * threads), 3.0, 20.0);
  const double rank_height = std::max(threads * lane_height, 12.0);
  const auto top_of = [&](int rank) { return kTop + rank * (rank_height + kRankGap); };

  html.add(R"(<svg class="timeline" viewBox="0 0 {} {:.0f}" role="img" aria-label="Tasks over time">)",
           kLeft + kWidth + 30, top_of(report.ranks));
  for (int tick = 0; tick * tick_step(seconds) <= seconds; ++tick) {
    const double time = tick * tick_step(seconds);
    html.add(
        R"(<path class="grid" d="M{0:.1f} 16V{1:.0f}"/><text x="{0:.1f}" y="11" text-anchor="middle">{2}</text>)",
        kLeft + time * scale, top_of(report.ranks), tick == 0 ? "0" : seconds_text(time));
  }
  for (int rank = 0; rank < report.ranks; ++rank) {
    html.add(R"(<text y="{:.1f}">rank {}</text>)", top_of(rank) + rank_height / 2 + 4, rank);
  }
  for (const auto& [lane, bars] : lanes) {
    for (const auto& [stage, task, tasks] : bars) {
      html.add(
          R"(<a href="#stage-{}"><rect class="{}{}" x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}">)",
          stage + 1, stage_colour(stage), task.rebuilt ? " rebuilt" : "", kLeft + task.start * scale,
          top_of(lane.first) + lane.second * lane_height,
          std::max((task.end - task.start) * scale - 0.4, 0.6), lane_height - 1);
      html.add("<title>Stage {}, {}: {} rows in {}</title></rect></a>\n", stage + 1,
               tasks > 1 ? fmt::format("{} tasks", tasks) : fmt::format("partition {}", task.partition),
               count_text(double(task.rows)), seconds_text(task.end - task.start));
    }
  }
  for (const LossRecord& loss : report.losses) {
    const double x = kLeft + std::min(loss.time, seconds) * scale;
    html.add(R"(<rect class="lost" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)", x,
             top_of(loss.rank), kLeft + kWidth - x, rank_height);
    html.add(R"(<text class="bad" x="{:.1f}" y="{:.1f}">lost</text>)", x + 5,
             top_of(loss.rank) + rank_height / 2 + 4);
  }
  html.add("</svg>\n");
}

}  // namespace pipec::rt
