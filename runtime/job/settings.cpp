#include "runtime/job/settings.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace pipec::rt {
namespace {

constexpr int kMostThreads = 4096;
constexpr double kLeastMemory = 1 << 20;
constexpr double kMostMemory = 0x1p60;

[[noreturn]] void refuse(std::string_view wanted, std::string_view value) {
  throw std::invalid_argument(fmt::format("must be {}, not `{}`", wanted, value));
}

/// `512M`, `1.5g`, `2GiB`: the units are powers of 1024.
std::size_t parse_byte_size(std::string_view text) {
  constexpr std::string_view kUnits = "KMGT";
  double bytes = 0;
  const char* number_end = std::from_chars(text.begin(), text.end(), bytes).ptr;
  std::string_view suffix(number_end, text.end());
  if (const auto unit =
          suffix.empty() ? kUnits.npos : kUnits.find(static_cast<char>(std::toupper(suffix[0])));
      unit != kUnits.npos) {
    bytes = std::ldexp(bytes, 10 * static_cast<int>(unit + 1));
    suffix.remove_prefix(1);
  }
  const bool known_suffix = suffix.empty() || suffix == "B" || suffix == "b" || suffix == "iB";
  if (!known_suffix || !(bytes >= kLeastMemory && bytes <= kMostMemory)) {
    refuse("a size of at least 1M, such as 512M or 4G", text);
  }
  return static_cast<std::size_t>(bytes);
}

bool is_writable_folder(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && access(path.c_str(), W_OK) == 0;
}

void set_report(JobOptions& options, std::string_view path) {
  if (!path.ends_with(".html") && !path.ends_with(".json"))
    refuse("a file that ends in .html or .json", path);
  options.report_path = path;
  // Better now than after the job has run.
  const std::size_t slash = path.rfind('/');
  if (!is_writable_folder(slash == path.npos ? "." : std::string(path.substr(0, slash + 1)))) {
    refuse("in a folder that can be written to", path);
  }
}

void set_quiet(JobOptions& options, std::string_view value) {
  options.quiet = value == "1" || value == "true";
  if (!options.quiet && value != "0" && value != "false") refuse("1, true, 0 or false", value);
}

constexpr JobSetting kSettings[] = {
    {"--threads", "PIPEC_THREADS", "N", "Threads for each rank; by default, its share of the cores",
     [](JobOptions& options, std::string_view value) { options.threads = parse_count(value, kMostThreads); }},
    {"--memory", "PIPEC_MEMORY", "SIZE", "Memory for each rank, such as 512M; more data spills to disk",
     [](JobOptions& options, std::string_view value) { options.memory_bytes = parse_byte_size(value); }},
    {"--spill-dir", "PIPEC_SPILL_DIR", "DIR", "Where data spills",
     [](JobOptions& options, std::string_view value) { options.spill_folder = value; }},
    {"--report", "PIPEC_REPORT", "FILE", "Write a report of the job to FILE.html or FILE.json", set_report},
    {"--quiet", "PIPEC_QUIET", "", "Show no progress", set_quiet},
};

}  // namespace

std::span<const JobSetting> job_settings() {
  return kSettings;
}

const char* apply_variable(const JobSetting& setting, JobOptions& options) {
  const char* value = std::getenv(setting.variable);
  if (value == nullptr || *value == '\0') return nullptr;
  try {
    setting.apply(options, value);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{} {}", setting.variable, error.what()));
  }
  return value;
}

int parse_count(std::string_view text, int most) {
  int count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count < 1 || count > most) {
    refuse(fmt::format("a whole number from 1 to {}", most), text);
  }
  return count;
}

}  // namespace pipec::rt
