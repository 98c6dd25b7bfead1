#include "runtime/report/progress_bars.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "runtime/report/units.h"

namespace pipec::rt {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kQuietAtFirst = 500ms;
constexpr auto kRedrawEvery = 100ms;

/// The last line of the terminal, which the bar shares with what the job prints.
struct LastLine {
  void show(const std::string& bar) {
    // In the background, the line is the shell's.
    if (holds_text || tcgetpgrp(STDERR_FILENO) != getpgrp()) return;
    send(fmt::format("\r{}\x1b[K", bar));
    holds_bar = true;
  }

  void clear() {
    if (std::exchange(holds_bar, false)) send("\r\x1b[K");
  }

  static void send(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

  std::mutex mutex;
  std::atomic<bool> in_use = false;
  bool holds_bar = false;
  bool holds_text = false;  // The job's, with no line end yet.
};
LastLine last_line;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// The latest stage that any rank has begun, summed over the ranks that have.
Progress combined(const std::vector<Progress>& ranks) {
  Progress total;
  for (const Progress& rank : ranks) {
    if (rank.stage > total.stage) {
      total = rank;
    } else if (rank.stage == total.stage) {
      total.tasks += rank.tasks;
      total.tasks_done += rank.tasks_done;
      total.rows += rank.rows;
      total.bytes += rank.bytes;
      total.running |= rank.running;
    }
  }
  return total;
}

/// Exactly `width` columns of printable ASCII, since a label may hold a path.
std::string fitted(std::string text, std::size_t width) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  if (text.size() > width && width > 3) text.replace(width - 3, 3, "...");
  text.resize(width, ' ');
  return text;
}

/// It leaves a margin, so that the line never wraps, even when the terminal echoes a ^C after it.
std::string render(const Progress& stage, double seconds, std::size_t columns, bool colour) {
  const double done =
      std::min(1.0, double(stage.tasks_done) / double(std::max<std::int64_t>(stage.tasks, 1)));
  std::string figures = fmt::format("{:3.0f}%  {} rows", 100 * done, count_text(double(stage.rows)));
  if (stage.bytes > 0) figures += fmt::format("  {}/s", bytes_text(double(stage.bytes) / seconds));
  if (done > 0) figures += fmt::format("  {} left", seconds_text(std::max(1.0, seconds * (1 - done) / done)));

  constexpr std::size_t kMargin = 3;
  constexpr std::size_t kFiguresWidth = 44;
  constexpr std::size_t kNarrowest = kFiguresWidth + 24;
  if (columns < kNarrowest) return figures.substr(0, columns - std::min(columns, kMargin));
  const std::size_t room = std::min<std::size_t>(columns - kFiguresWidth - kMargin - 4, 80);
  const std::size_t bar_width = room * 2 / 5;
  std::string bar(static_cast<std::size_t>(done * double(bar_width)), '=');
  bar += '>';
  bar.resize(bar_width, ' ');
  const std::string label = fitted(fmt::format("{} {}", stage.stage, stage.label), room - bar_width);
  return fmt::format("{}{}{} [{}] {}", colour ? "\x1b[1;36m" : "", label, colour ? "\x1b[0m" : "", bar,
                     figures.substr(0, kFiguresWidth));
}

}  // namespace

class ProgressBars::Display {
 public:
  explicit Display(Source source)
      : source_(std::move(source)), thread_([this](const std::stop_token& stop) { run(stop); }) {
    last_line.in_use = true;
  }

 private:
  void run(const std::stop_token& stop) {
    const bool colour = variable("NO_COLOR").empty();
    std::condition_variable_any timer;
    std::int64_t known_stage = 0;
    Clock::time_point stage_start;
    Clock::time_point last_look = Clock::now();
    Clock::time_point busy_since = last_look;
    std::unique_lock lock(last_line.mutex);
    while (!timer.wait_for(lock, stop, kRedrawEvery, [&] { return stop.stop_requested(); })) {
      lock.unlock();
      const Progress stage = combined(source_());
      lock.lock();
      const Clock::time_point now = Clock::now();
      if (stage.stage != known_stage) {
        stage_start = last_look;
      } else if (!stage.running) {
        busy_since = now;
      }
      if (stage.running && now - busy_since >= kQuietAtFirst) {
        const double seconds = std::chrono::duration<double>(now - stage_start).count();
        last_line.show(render(stage, seconds, terminal_width(), colour));
      } else {
        last_line.clear();
      }
      known_stage = stage.stage;
      last_look = now;
    }
    last_line.clear();
    last_line.in_use = false;
  }

  Source source_;
  std::jthread thread_;
};

ProgressBars::ProgressBars(Source source) {
  if (possible()) display_ = std::make_unique<Display>(std::move(source));
}

ProgressBars::~ProgressBars() = default;

bool ProgressBars::possible() {
  return isatty(STDERR_FILENO) == 1 && variable("TERM") != "dumb";
}

ProgressPause::ProgressPause(int descriptor, std::string_view text)
    : holds_terminal_(last_line.in_use && !text.empty()) {
  if (!holds_terminal_) return;
  last_line.mutex.lock();
  last_line.clear();
  if (isatty(descriptor) == 1) last_line.holds_text = !text.ends_with('\n');
}

ProgressPause::~ProgressPause() {
  if (holds_terminal_) last_line.mutex.unlock();
}

}  // namespace pipec::rt
