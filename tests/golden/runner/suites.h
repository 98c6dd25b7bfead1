// The tests that are found in the source tree when the runner starts.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace pipec::test {

struct RunnerFlags {
  bool update = false;  // Rewrite expectations instead of checking them.
  bool quick = false;   // Run programs on all threads only.
};

/// Each case under tests/golden, and each program in examples/.
void register_cases(RunnerFlags flags);
/// Each block of Pipe in README.md and docs/.
void register_doc_samples();

void register_test(const std::string& suite, const std::string& name, const std::filesystem::path& file,
                   int line, std::function<void()> body);

}  // namespace pipec::test
