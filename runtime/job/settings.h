// The settings of a run, as options of `pipec run` and as environment variables, which built jobs read too.
#pragma once

#include <span>
#include <string_view>

#include "runtime/job/job.h"

namespace pipec::rt {

struct JobSetting {
  const char* option;
  const char* variable;
  const char* value_name;  // Empty for a flag.
  const char* help;
  /// Throws std::invalid_argument with the end of a sentence that starts with the setting's name.
  void (*apply)(JobOptions& options, std::string_view value);
};

std::span<const JobSetting> job_settings();

/// Applies the setting's variable if it is set and not empty, and gives its value, or else null. Throws
/// std::invalid_argument, with a whole message, if the value is bad.
const char* apply_variable(const JobSetting& setting, JobOptions& options);

/// A whole number from 1 to `most`. Throws as JobSetting::apply does.
int parse_count(std::string_view text, int most);

}  // namespace pipec::rt
