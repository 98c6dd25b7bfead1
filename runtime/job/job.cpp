#include "runtime/job/job.h"

#include <fmt/format.h>
#include <malloc.h>

#include <csignal>

#include "runtime/cluster/cluster.h"
#include "runtime/memory/budget.h"
#include "runtime/report/progress_bars.h"
#include "runtime/schedule/capacity.h"
#include "runtime/schedule/execution.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/jobs.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/schedule/threads.h"
#include "runtime/values/allocation.h"

namespace pipec::rt {
namespace {

constexpr int kFailedStatus = 1;
constexpr int kWrongProgramStatus = 2;
constexpr int kReaderLeftStatus = 128 + SIGPIPE;

const JobOptions* running_options = nullptr;

void start(const JobOptions& options) {
  running_options = &options;
  std::signal(SIGPIPE, SIG_IGN);
  // Messages and tasks' scratch space come and go by the megabyte, and would fault in fresh pages each time.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  cluster().join();
  // Our launcher interrupts with SIGINT. A rank that is sent SIGTERM is then just one more loss.
  if (cluster().launcher() != nullptr) std::signal(SIGTERM, SIG_DFL);

  set_thread_count(options.threads > 0 ? options.threads : cluster().cores_of(cluster().rank()));
  const std::size_t budget =
      options.memory_bytes > 0 ? options.memory_bytes : default_memory_budget(cluster().ranks_on_this_host());
  configure_memory(budget, thread_count(), options.spill_folder);
  agree_on_capacity();
  if (!options.report_path.empty()) scheduler().keep_journal();
}

/// Runs some of the job, and says how that ended on this rank.
Ending attempt(const std::function<void()>& work) {
  try {
    try {
      work();
    } catch (const EarlyExit& exit) {
      if (exit.status != 0) return {exit.status, exit.text};
      cluster().print(Stream::kOutput, exit.text);
    }
    cluster().flush_output();
    return {};
  } catch (...) {
    if (cluster().console().reader_left()) return {kReaderLeftStatus, ""};
    if (interrupt_requested()) return {kInterruptedStatus, "interrupted\n"};
    return {kFailedStatus, current_error().render()};
  }
}

void save_report(const Ending& ending) {
  decide([&](bool /*repeated*/) {
    JobReport report = scheduler().report();
    report.name = running_options->name;
    report.error = ending.error;
    write_report(report, running_options->report_path);
    return "";
  });
}

void run_entry(JobEntry entry) {
  std::optional<ProgressBars> bars;
  if (!running_options->quiet && cluster().launcher() == nullptr && cluster().shows_progress()) {
    bars.emplace([] { return std::vector{current_progress()}; });
  }
  entry();
}

std::string describe_losses() {
  std::string text;
  for (const Recovery::Loss& loss : scheduler().recovery().losses()) {
    text += fmt::format("pipec: rebuilt {} partition{} after losing rank {}\n", loss.rebuilt_partitions,
                        loss.rebuilt_partitions == 1 ? "" : "s", loss.rank);
  }
  return text;
}

/// Agrees with the other ranks on how the job ended, and says so once.
int conclude(const Ending& own) {
  Ending ending = cluster().agree_on_ending(own);
  scheduler().recovery().notice_losses();
  if (!running_options->report_path.empty() && ending.status != kWrongProgramStatus) {
    const Ending reported = attempt([&] { save_report(ending); });
    ending = {ending.status != 0 ? ending.status : reported.status, ending.error + reported.error};
  }
  cluster().console().write(Stream::kError, describe_losses() + ending.error);
  return ending.status;
}

}  // namespace

int run_job(const JobOptions& options, const std::function<LoadedJob()>& load) {
  int status = 0;
  run_on_large_stack([&] {
    const InterruptScope interrupts(InterruptScope::Unheeded::kExit);
    status = conclude(attempt([&] {
      start(options);
      const LoadedJob job = load();
      if (job.entry == nullptr) throw EarlyExit{job.errors, kWrongProgramStatus};
      pipe_check_interrupt();
      run_entry(job.entry);
      check_for_leaks();
    }));
    cluster().leave(status);
  });
  return status;
}

Session::Session(const JobOptions& options) : options_(options) {
  start(options_);
}

Session::~Session() {
  running_options = nullptr;
}

int Session::run(JobEntry entry) {
  int status = 0;
  run_on_large_stack([&] {
    const InterruptScope interrupts(InterruptScope::Unheeded::kKeepRunning);
    status = conclude(attempt([&] { run_entry(entry); }));
  });
  return status;
}

const JobOptions& running_job_options() {
  return *running_options;
}

}  // namespace pipec::rt
