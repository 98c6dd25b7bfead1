#include "compiler/optimize/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/support/spelling.h"

namespace pipec::ir {
namespace {

std::string title(const StageGraph& graph, std::size_t stage) {
  return fmt::format("stage {}{}", stage + 1, graph.stages[stage].is_in_loop ? " (in a loop)" : "");
}

std::string escaped_for_dot(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace

std::string describe_stages(const StageGraph& graph) {
  std::size_t width = 0;
  for (const StageGraph::Stage& stage : graph.stages) {
    for (const StageGraph::Step& step : stage.steps) width = std::max(width, step.text.size());
  }

  std::string text;
  std::size_t shuffles = 0;
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    text += title(graph, i) + "\n";
    for (const auto& [from, shuffle] : graph.stages[i].inputs) {
      shuffles += shuffle.empty() ? 0 : 1;
      text += shuffle.empty() ? fmt::format("  <- stage {}\n", from + 1)
                              : fmt::format("  <- shuffle from stage {}: {}\n", from + 1, shuffle);
    }
    for (const StageGraph::Step& step : graph.stages[i].steps)
      text += fmt::format("  {:{}}  {}\n", step.text, width, step.place);
  }
  return text + fmt::format("{}, {}\n", counted(graph.stages.size(), "stage"), counted(shuffles, "shuffle"));
}

std::string draw_stages(const StageGraph& graph) {
  std::string text = "digraph plan {\n  node [shape=box, fontname=monospace]\n";
  for (std::size_t i = 0; i < graph.stages.size(); ++i) {
    std::string label = title(graph, i) + "\\l";
    for (const StageGraph::Step& step : graph.stages[i].steps)
      label += escaped_for_dot("  " + step.text + "  " + step.place) + "\\l";
    text += fmt::format("  stage{} [label=\"{}\"]\n", i + 1, label);
    for (const auto& [from, shuffle] : graph.stages[i].inputs) {
      const std::string style =
          shuffle.empty() ? ""
                          : fmt::format(" [style=bold, label=\" shuffle {}\"]", escaped_for_dot(shuffle));
      text += fmt::format("  stage{} -> stage{}{}\n", from + 1, i + 1, style);
    }
  }
  return text + "}\n";
}

}  // namespace pipec::ir
