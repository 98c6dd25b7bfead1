#include <stdexcept>

#include "compiler/cli/commands.h"
#include "compiler/cli/installation.h"
#include "compiler/cli/job_flags.h"
#include "compiler/cli/launcher.h"
#include "runtime/job/settings.h"

namespace pipec {
namespace {

constexpr int kMostRanks = 1 << 20;

class RunCommand : public Command {
 public:
  void declare(CommandLine& line) override {
    flags_.declare(line);
    line.option(
        "--ranks", "N", [this](const std::string& value) { ranks_ = rt::parse_count(value, kMostRanks); },
        "Run on N ranks under mpirun, and outlive lost ones");
    line.option("--hostfile", "FILE", hostfile_, "The hosts for --ranks, as mpirun takes them");
    line.rest("job.pipe [JOB OPTIONS]", job_line_);
  }

  int run() override {
    if (!job_line_.empty() && job_line_[0] == "--") job_line_.erase(job_line_.begin());
    if (job_line_.empty()) throw std::invalid_argument("name the job to run, as in `pipec run job.pipe`");
    if (job_line_[0].starts_with('-'))
      throw std::invalid_argument("`pipec run` has no option " + job_line_[0]);
    if (ranks_ == 0 && !hostfile_.empty()) throw std::invalid_argument("--hostfile needs --ranks");
    flags_.read_environment();
    const auto load = [this] { return load_job(job_line_[0], flags_.compile); };

    if (ranks_ != 0) return launch_ranks({ranks_, hostfile_, flags_.job.quiet, rank_command()}, load);
    flags_.job.name = job_line_[0];
    flags_.job.arguments.assign(job_line_.begin() + 1, job_line_.end());
    return rt::run_job(flags_.job, load);
  }

 private:
  std::vector<std::string> rank_command() const {
    std::vector<std::string> command = {pipec_path(), "run"};
    command.append_range(flags_.as_arguments());
    command.append_range(job_line_);
    return command;
  }

  JobFlags flags_;
  int ranks_ = 0;
  std::string hostfile_;
  std::vector<std::string> job_line_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace pipec
