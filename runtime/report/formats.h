#pragma once

#include <string>
#include <string_view>

#include "runtime/report/report.h"

namespace pipec::rt {

std::string json_report(const JobReport& report);
/// One page with no scripts, which loads nothing.
std::string html_report(const JobReport& report);

/// The `job.pipe:4:16` that starts a site.
inline std::string_view place_of(std::string_view site) {
  return site.substr(0, site.find('\n'));
}

}  // namespace pipec::rt
