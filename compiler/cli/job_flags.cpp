#include "compiler/cli/job_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "compiler/check/front_end.h"
#include "runtime/job/settings.h"

namespace pipec {
namespace {

std::string as_argument(const rt::JobSetting& setting, const std::string& value) {
  return *setting.value_name == '\0' ? setting.option : fmt::format("{}={}", setting.option, value);
}

}  // namespace

void JobFlags::declare(CommandLine& line) {
  for (const rt::JobSetting& setting : rt::job_settings()) {
    const auto take = [this, &setting](const std::string& value) {
      setting.apply(job, value);
      settings_.push_back(as_argument(setting, value));
    };
    line.option(setting.option, setting.value_name, take,
                fmt::format("{} [{}]", setting.help, setting.variable));
  }
  line.option("--cache-dir", "DIR", compile.cache_folder, "Where compiled code is kept [PIPEC_CACHE_DIR]");
  declare_no_optimize(line, compile);
}

void JobFlags::read_environment() {
  for (const rt::JobSetting& setting : rt::job_settings()) {
    const auto is_this = [&](const std::string& argument) { return argument.starts_with(setting.option); };
    if (std::ranges::any_of(settings_, is_this)) continue;
    const char* value = rt::apply_variable(setting, job);
    if (value != nullptr && (*setting.value_name != '\0' || job.quiet))
      settings_.push_back(as_argument(setting, value));
  }
  const char* cache_folder = std::getenv("PIPEC_CACHE_DIR");
  if (compile.cache_folder.empty() && cache_folder != nullptr) compile.cache_folder = cache_folder;
}

std::vector<std::string> JobFlags::as_arguments() const {
  std::vector<std::string> arguments = settings_;
  if (!compile.cache_folder.empty()) arguments.push_back("--cache-dir=" + compile.cache_folder);
  if (!compile.optimize) arguments.emplace_back("--no-optimize");
  return arguments;
}

void declare_no_optimize(CommandLine& line, CompileOptions& options) {
  line.option(
      "--no-optimize", "", [&options](const std::string&) { options.optimize = false; },
      "Turn the lineage passes off");
}

typed::Program checked_program(const std::string& path) {
  CheckedJob job = check_job(path);
  if (!job.program) throw RejectedProgram{job.errors};
  return std::move(*job.program);
}

}  // namespace pipec
