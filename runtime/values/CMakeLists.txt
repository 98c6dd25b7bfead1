find_package(FastFloat REQUIRED)
find_package(mimalloc REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

pipe_runtime_library(pipe_values DEPENDS FastFloat::fast_float)
target_link_libraries(pipe_values PRIVATE mimalloc)
target_include_directories(pipe_values SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

pipe_add_folders(modules natives regex)
