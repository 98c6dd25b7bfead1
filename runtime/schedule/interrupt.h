// Ctrl-C, turned into an error that unwinds the job so that its cleanup runs.
#pragma once

namespace pipec::rt {

inline constexpr int kInterruptedStatus = 130;

/// While it lives, SIGINT asks for an interrupt. So does SIGTERM, under Unheeded::kExit.
class InterruptScope {
 public:
  /// What becomes of a process that does not notice the request soon, or gets a second one.
  enum class Unheeded { kExit, kKeepRunning };

  explicit InterruptScope(Unheeded unheeded);
  ~InterruptScope();

 private:
  void (*previous_interrupt_)(int);
  void (*previous_terminate_)(int);
};

bool interrupt_requested();

/// Throws a JobError if an interrupt was asked for. Tasks call it between batches of rows.
extern "C" void pipe_check_interrupt();

}  // namespace pipec::rt
