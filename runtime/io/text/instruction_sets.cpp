#include "runtime/io/text/instruction_sets.h"

namespace pipec::rt {

InstructionSet& scanning_instruction_set() {
  static InstructionSet chosen = [] {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("x86-64-v4") && __builtin_cpu_supports("avx512vbmi2"))
      return InstructionSet::kAvx512;
    if (__builtin_cpu_supports("x86-64-v3")) return InstructionSet::kAvx2;
#endif
    return InstructionSet::kPortable;
  }();
  return chosen;
}

}  // namespace pipec::rt
