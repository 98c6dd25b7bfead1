// A block marked `pipe` must run, `pipe,check` must compile and `pipe,error` must not. If the next block is
// marked `output`, it is what the sample prints.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <optional>
#include <sstream>
#include <vector>

#include "tests/golden/runner/suites.h"
#include "tests/golden/runner/workspace.h"

namespace pipec::test {
namespace {

namespace fs = std::filesystem;

struct Block {
  std::string mark;
  int line;
  std::string text;
};

std::vector<Block> fenced_blocks(const fs::path& page) {
  std::vector<Block> blocks;
  std::istringstream lines(read_file(page));
  bool inside = false;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3), number});
    } else if (inside) {
      blocks.back().text += line + '\n';
    }
  }
  return blocks;
}

void check_sample(const Block& sample, const std::optional<std::string>& output) {
  const Workspace workspace;
  write_file(workspace.folder() / "job.pipe", sample.text);
  fs::create_directory_symlink(fs::path(PIPE_ROOT) / "examples", workspace.folder() / "examples");
  const Outcome outcome =
      workspace.run(fmt::format("\"$PIPEC\" {} job.pipe", sample.mark == "pipe" ? "run" : "check"));

  const bool must_fail = sample.mark == "pipe,error";
  ASSERT_EQ(outcome.status, must_fail ? 2 : 0) << sample.text << outcome.err;
  if (output) EXPECT_EQ(must_fail ? outcome.err : outcome.out, *output);
}

void register_page(const fs::path& page) {
  const std::vector<Block> blocks = fenced_blocks(page);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& sample = blocks[i];
    if (sample.mark != "pipe" && !sample.mark.starts_with("pipe,")) continue;
    std::optional<std::string> output;
    if (i + 1 < blocks.size() && blocks[i + 1].mark == "output") output = blocks[i + 1].text;
    register_test("docs", fmt::format("{}_line_{}", page.stem().string(), sample.line), page, sample.line,
                  [sample, output] { check_sample(sample, output); });
  }
}

}  // namespace

void register_doc_samples() {
  const fs::path root = PIPE_ROOT;
  register_page(root / "README.md");
  for (const fs::path& page : fs::recursive_directory_iterator(root / "docs")) {
    if (page.extension() == ".md") register_page(page);
  }
}

}  // namespace pipec::test
