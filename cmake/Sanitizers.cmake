# Turns PIPE_SANITIZE into flags. The sanitizers' own library lives in each executable.
if(PIPE_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
elseif(PIPE_SANITIZE MATCHES "^(address|fuzzer)$")
  # Generated code carries no type signatures for the `function` check to read.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=function,vptr -fno-sanitize-recover=all)
elseif(PIPE_SANITIZE)
  message(FATAL_ERROR "PIPE_SANITIZE must be address, thread or fuzzer")
endif()

if(PIPE_SANITIZE)
  add_compile_options(${sanitizers} -O1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()
if(PIPE_SANITIZE STREQUAL "fuzzer")
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
