pipe_runtime_library(pipe_job)

# What `pipec build` puts before a job's code: the C library's entry point and `main`, as one object.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=Scrt1.o
  OUTPUT_VARIABLE c_start OUTPUT_STRIP_TRAILING_WHITESPACE)
set(job_start ${PROJECT_BINARY_DIR}/libexec/job_start.o)
add_library(pipe_job_main OBJECT start/job_start.cpp)
add_custom_command(OUTPUT ${job_start}
  COMMAND ${CMAKE_LINKER} -r -o ${job_start} $<TARGET_OBJECTS:pipe_job_main> ${c_start}
  DEPENDS pipe_job_main $<TARGET_OBJECTS:pipe_job_main>)
add_custom_target(pipe_job_start DEPENDS ${job_start})
