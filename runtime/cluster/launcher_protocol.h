// What a rank and `pipec run --ranks` say to each other, over a TCP connection that the rank opens.
#pragma once

#include <cstdint>

namespace pipec::rt {

/// Parted by spaces: the launcher's port, a secret, 1 or 0 for whether it shows progress, the same for
/// whether its output is a terminal, and its addresses.
inline constexpr const char* kLauncherVariable = "PIPEC_LAUNCHER";

/// Goes from a rank to the launcher, followed by `size` bytes of text.
struct LauncherFrame {
  enum class Kind : std::uint32_t {
    kHello,      // The text is the secret.
    kReady,      // MPI has started. The rank waits for LauncherOrder::kGo.
    kOutput,     // `number` is the text's offset in all of standard output.
    kError,      // Likewise for standard error.
    kProgress,   // The text is a Progress.
    kLastWords,  // What to report if every rank is lost from now on.
    kFinished,   // `number` is the job's status.
  };
  static constexpr std::uint32_t kMaxSize = 1 << 20;

  Kind kind;
  std::uint32_t size;
  std::int64_t number;
};

/// Goes from the launcher to a rank. A closed connection ends the rank.
enum class LauncherOrder : char { kGo = 'g', kInterrupt = 'i' };

}  // namespace pipec::rt
