#include "runtime/job/built_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/job/settings.h"

namespace pipec::rt {
namespace {

/// Those of `features` that this CPU lacks, among the ones that a compiler uses unasked.
std::vector<std::string_view> missing_features(const std::string& features) {
  __builtin_cpu_init();
// The builtin takes only a literal.
#define PIPE_FEATURE(name) {name, __builtin_cpu_supports(name) != 0}
  const std::pair<std::string_view, bool> known[] = {
      PIPE_FEATURE("sse3"),
      PIPE_FEATURE("ssse3"),
      PIPE_FEATURE("sse4.1"),
      PIPE_FEATURE("sse4.2"),
      PIPE_FEATURE("sse4a"),
      PIPE_FEATURE("popcnt"),
      PIPE_FEATURE("lzcnt"),
      PIPE_FEATURE("movbe"),
      PIPE_FEATURE("cx16"),
      PIPE_FEATURE("bmi"),
      PIPE_FEATURE("bmi2"),
      PIPE_FEATURE("tbm"),
      PIPE_FEATURE("adx"),
      PIPE_FEATURE("pclmul"),
      PIPE_FEATURE("gfni"),
      PIPE_FEATURE("f16c"),
      PIPE_FEATURE("fma"),
      PIPE_FEATURE("fma4"),
      PIPE_FEATURE("xop"),
      PIPE_FEATURE("avx"),
      PIPE_FEATURE("avx2"),
      PIPE_FEATURE("avxvnni"),
      PIPE_FEATURE("avxifma"),
      PIPE_FEATURE("vpclmulqdq"),
      PIPE_FEATURE("avx512f"),
      PIPE_FEATURE("avx512vl"),
      PIPE_FEATURE("avx512bw"),
      PIPE_FEATURE("avx512dq"),
      PIPE_FEATURE("avx512cd"),
      PIPE_FEATURE("avx512vbmi"),
      PIPE_FEATURE("avx512vbmi2"),
      PIPE_FEATURE("avx512ifma"),
      PIPE_FEATURE("avx512vnni"),
      PIPE_FEATURE("avx512bitalg"),
      PIPE_FEATURE("avx512vpopcntdq"),
      PIPE_FEATURE("avx512bf16"),
      PIPE_FEATURE("avx512fp16"),
      PIPE_FEATURE("avx10.1"),
      PIPE_FEATURE("avx10.2"),
  };
#undef PIPE_FEATURE
  std::vector<std::string_view> missing;
  for (const auto& [name, present] : known) {
    if (!present && features.contains(fmt::format(" {} ", name))) missing.push_back(name);
  }
  return missing;
}

}  // namespace

int run_built_job(JobEntry entry, const char* cpu, int argc, char** argv) {
  const std::string target = std::string(cpu) + ' ';
  if (const auto missing = missing_features(target); !missing.empty()) {
    fmt::print(stderr,
               "error: {} was built for the CPU {}, and this one lacks {}\n"
               "hint: build it for an older CPU, as in `pipec build --cpu x86-64-v2`\n",
               argv[0], target.substr(0, target.find(' ')), fmt::join(missing, ", "));
    return 1;
  }

  JobOptions options{.name = argv[0], .arguments = {argv + 1, argv + argc}};
  LoadedJob job{entry};
  try {
    for (const JobSetting& setting : job_settings()) apply_variable(setting, options);
  } catch (const std::invalid_argument& error) {
    options.report_path.clear();
    job = {.errors = fmt::format("error: {}\n", error.what())};
  }
  return run_job(options, [&] { return job; });
}

}  // namespace pipec::rt
