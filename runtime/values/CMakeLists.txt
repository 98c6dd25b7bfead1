find_package(FastFloat REQUIRED)
find_package(mimalloc REQUIRED)

pipe_runtime_library(pipe_values DEPENDS FastFloat::fast_float)
target_link_libraries(pipe_values PRIVATE mimalloc)

pipe_add_folders(modules natives regex)
