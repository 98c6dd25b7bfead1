# Tests that need more than a shell: a terminal, a browser, or file systems of their own.
find_package(Python3 REQUIRED)
set(suites report progress memory shell)
if(NOT PIPE_SANITIZE)  # A built job has no sanitizer in it.
  list(APPEND suites install)
endif()
foreach(suite ${suites})
  add_test(NAME system/${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(system/${suite} PROPERTIES ENVIRONMENT PIPEC=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pipec)
endforeach()
