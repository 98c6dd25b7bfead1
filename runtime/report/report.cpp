#include "runtime/report/report.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "runtime/abi/error.h"
#include "runtime/report/formats.h"

namespace pipec::rt {

void write_report(const JobReport& report, const std::string& path) {
  const std::string text = path.ends_with(".json") ? json_report(report) : html_report(report);
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) {
    throw JobError(
        fmt::format("cannot write the report `{}`: {}", path, std::generic_category().message(errno)));
  }
}

}  // namespace pipec::rt
