#include "compiler/cli/job_flags.h"

#include <fmt/format.h>

#include <cstdlib>

#include "compiler/check/front_end.h"
#include "runtime/job/settings.h"

namespace pipec {
void JobFlags::declare(CommandLine& line) {
  for (const rt::JobSetting& setting : rt::job_settings()) {
    const auto take = [this, &setting](const std::string& value) {
      setting.apply(job, value);
      settings_[setting.option] = value;
    };
    line.option(setting.option, setting.value_name, take,
                fmt::format("{} [{}]", setting.help, setting.variable));
  }
  line.option("--cache-dir", "DIR", compile.cache_folder, "Where compiled code is kept [PIPEC_CACHE_DIR]");
  declare_no_optimize(line, compile);
}

void JobFlags::read_environment() {
  for (const rt::JobSetting& setting : rt::job_settings()) {
    if (settings_.contains(setting.option)) continue;
    if (const char* value = rt::apply_variable(setting, job)) settings_[setting.option] = value;
  }
  const char* cache_folder = std::getenv("PIPEC_CACHE_DIR");
  if (compile.cache_folder.empty() && cache_folder != nullptr) compile.cache_folder = cache_folder;
}

std::vector<std::string> JobFlags::as_arguments() const {
  std::vector<std::string> arguments;
  arguments.reserve(settings_.size());
  for (const auto& [option, value] : settings_) arguments.push_back(fmt::format("{}={}", option, value));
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
