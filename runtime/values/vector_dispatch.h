#pragma once

/// Compiles a function once for each width of vector, and picks one when the library is loaded. Clang 22
/// does not emit the constructors that only such a function reaches, so it must call none.
#if defined(__x86_64__) && !__has_feature(thread_sanitizer)
#define PIPE_VECTORIZED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define PIPE_VECTORIZED
#endif
