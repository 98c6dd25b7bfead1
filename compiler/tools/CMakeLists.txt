pipe_compiler_library(pipe_tools DEPENDS pipe_check)
target_link_libraries(pipe_tools PRIVATE pipe_runtime LLVMSupportLSP)
pipe_use_llvm(pipe_tools support)
# It waits on a person, and its templates are slow to optimise.
set_source_files_properties(language_server.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(pipe_write_reference EXCLUDE_FROM_ALL reference/write_reference.cpp)
target_link_libraries(pipe_write_reference PRIVATE pipe_tools)
set_target_properties(pipe_write_reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(library_reference COMMAND pipe_write_reference ${PROJECT_SOURCE_DIR}/docs/library.md)
