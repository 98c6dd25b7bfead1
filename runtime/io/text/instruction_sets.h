// Compiles a scanning kernel once for each instruction set, and runs the best that the CPU has. Unlike
// PIPE_VECTORIZED, it uses whole 512-bit registers, and tests can run the lesser forms on any machine.
#pragma once

#include <cstdint>

namespace pipec::rt {

enum class InstructionSet : std::uint8_t { kPortable, kAvx2, kAvx512 };

/// The best there is, unless a test has lowered it.
InstructionSet& scanning_instruction_set();

#define PIPE_INLINE [[gnu::always_inline]] inline
#define PIPE_INLINE_LAMBDA __attribute__((always_inline))

#if defined(__x86_64__)

#define PIPE_AVX2 [[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]]
#define PIPE_AVX512                                                              \
  [[gnu::target("avx512vbmi2,avx512bw,avx512dq,avx512vl,bmi,bmi2,lzcnt,popcnt"), \
    clang::min_vector_width(512)]]

template <auto Kernel, typename... Arguments>
PIPE_AVX2 auto run_with_avx2(Arguments... arguments) {
  return Kernel(arguments...);
}

template <auto Kernel, typename... Arguments>
PIPE_AVX512 auto run_with_avx512(Arguments... arguments) {
  return Kernel(arguments...);
}

#endif

/// A kernel is PIPE_INLINE, as is all that it calls with vectors.
template <auto Kernel, auto Avx512Kernel = Kernel, typename... Arguments>
auto run_vectorized(Arguments... arguments) {
#if defined(__x86_64__)
  if (scanning_instruction_set() == InstructionSet::kAvx512)
    return run_with_avx512<Avx512Kernel>(arguments...);
  if (scanning_instruction_set() == InstructionSet::kAvx2) return run_with_avx2<Kernel>(arguments...);
#endif
  return Kernel(arguments...);
}

}  // namespace pipec::rt
