// The plan as stages: the runs of operations between shuffles.
#pragma once

#include <string>
#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

struct StageGraph {
  struct Step {
    std::string text;
    std::string place;
  };
  struct Input {
    std::size_t stage;
    std::string shuffle;  // What crosses, or empty if the rows are read where they are.
  };
  struct Stage {
    std::vector<Input> inputs;
    std::vector<Step> steps;
    bool is_in_loop = false;
  };
  std::vector<Stage> stages;
};

StageGraph find_stages(Module& module);
std::string describe_stages(const StageGraph& graph);
/// For Graphviz.
std::string draw_stages(const StageGraph& graph);

}  // namespace pipec::ir
