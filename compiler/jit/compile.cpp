#include "compiler/jit/compile.h"

#include <fmt/ranges.h>

#include <set>

#include "compiler/check/front_end.h"
#include "compiler/codegen/codegen.h"
#include "compiler/jit/loader.h"
#include "compiler/jit/object_cache.h"
#include "compiler/lineage/lower.h"
#include "compiler/lineage/print.h"
#include "compiler/optimize/explain.h"
#include "compiler/optimize/optimize.h"
#include "runtime/io/preload.h"

namespace pipec {
namespace {

ir::Module planned(const typed::Program& program, const CompileOptions& options,
                   ir::LastingBindings* lasting = nullptr) {
  ir::Module module = ir::lower(program, lasting);
  ir::plan(module, options.optimize);
  return module;
}

std::vector<std::string> objects_of(ir::Module module, const codegen::Target& target) {
  ir::prepare_for_code_generation(module);
  return codegen::generate_objects(module, target);
}

/// Starts loading the run-time modules that the program will need.
std::vector<std::jthread> preload_modules(const ir::Module& module) {
  std::set<std::string_view> natives;
  for (const ir::Function& function : module.functions) {
    ir::walk(function.region, [&](const ir::Instruction& step) {
      if (step.op == ir::Op::kNative) natives.insert(step.text);
    });
  }
  std::vector<std::jthread> loaders;
  loaders.reserve(natives.size());
  for (const std::string_view symbol : natives) loaders.push_back(rt::preload_for_native(symbol));
  return loaders;
}

codegen::Target this_machine() {
  codegen::Target target = codegen::host_target();
  target.with_line_tables = jit::is_profiling();
  return target;
}

}  // namespace

rt::LoadedJob load_job(const std::string& path, const CompileOptions& options) {
  const codegen::Target target = this_machine();
  const jit::ObjectCache cache(options.cache_folder,
                               fmt::format("{} {} {} {} ", target.cpu, fmt::join(target.features, ""),
                                           target.with_line_tables, options.optimize));
  if (const auto objects = cache.find(path)) return {.entry = jit::load_objects(*objects)};

  const CheckedJob job = check_job(path);
  if (!job.program) return {.errors = job.errors};
  try {
    ir::Module module = planned(*job.program, options);
    const std::vector<std::jthread> loaders = preload_modules(module);
    const std::vector<std::string> objects = objects_of(std::move(module), target);
    cache.store(path, job.sources, objects);
    return {.entry = jit::load_objects(objects)};
  } catch (const CompileError& error) {
    return {.errors = error.what()};
  }
}

rt::JobEntry load_program(const typed::Program& program, const CompileOptions& options) {
  return jit::load_objects(objects_of(planned(program, options), this_machine()));
}

std::string emit_phase(const typed::Program& program, Phase phase, const CompileOptions& options) {
  if (phase == Phase::kLineage) return ir::print(ir::lower(program));
  ir::Module module = planned(program, options);
  if (phase == Phase::kPlan) return ir::print(module);
  ir::prepare_for_code_generation(module);
  return codegen::generate_text(module);
}

std::string explain_program(const typed::Program& program, ExplainFormat format,
                            const CompileOptions& options) {
  ir::Module module = planned(program, options);
  const ir::StageGraph stages = ir::find_stages(module);
  return format == ExplainFormat::kDot ? ir::draw_stages(stages) : ir::describe_stages(stages);
}

ObjectCode compile_for_cpu(const typed::Program& program, const std::string& cpu,
                           const CompileOptions& options) {
  codegen::Target target = codegen::named_target(cpu);
  target.with_line_tables = jit::is_profiling();
  return {objects_of(planned(program, options), target), target.cpu, codegen::instruction_sets(target)};
}

std::string llvm_version() {
  return codegen::llvm_version();
}

struct EntryCompiler::State {
  CompileOptions options;
  codegen::Target target = this_machine();
  ir::LastingBindings bindings;
};

EntryCompiler::EntryCompiler(CompileOptions options) : state_(std::make_unique<State>(std::move(options))) {}

EntryCompiler::~EntryCompiler() = default;

rt::JobEntry EntryCompiler::compile(const typed::Program& entry) {
  return jit::load_objects(objects_of(planned(entry, state_->options, &state_->bindings), state_->target));
}

}  // namespace pipec
