// usage: golden_test [--update] [--quick] [--gtest_filter=SUITE.CASE]
#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

#include "tests/golden/runner/suites.h"
#include "tests/golden/runner/workspace.h"

namespace pipec::test {
namespace {

class FoundTest : public testing::Test {
 public:
  explicit FoundTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

}  // namespace

void register_test(const std::string& suite, const std::string& name, const std::filesystem::path& file,
                   int line, std::function<void()> body) {
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, file.c_str(), line,
                        [body = std::move(body)] { return new FoundTest(body); });
}

}  // namespace pipec::test

int main(int argc, char** argv) {
  using namespace pipec::test;
  testing::InitGoogleTest(&argc, argv);
  RunnerFlags flags;
  for (int i = 1; i < argc; ++i) {
    const std::string_view flag = argv[i];
    if (flag != "--update" && flag != "--quick") {
      std::fprintf(stderr, "error: unknown flag %s\n", argv[i]);
      return 2;
    }
    (flag == "--update" ? flags.update : flags.quick) = true;
  }

  const Workspace compile_cache;
  setenv("PIPEC_CACHE_DIR", (compile_cache.folder() / "cache").c_str(), 1);
  setenv("PIPEC_CHECK_LEAKS", "1", 1);
  setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
  setenv("ROOT", PIPE_ROOT, 1);
  setenv("PIPEC", PIPE_COMMAND, 0);
  setenv("DATA", (std::filesystem::path(PIPE_ROOT).parent_path() / "shared/data").c_str(), 0);

  register_cases(flags);
  register_doc_samples();
  return RUN_ALL_TESTS();
}
