find_package(Snappy REQUIRED)

pipe_unit_tests(formats_test Snappy::snappy)
target_sources(formats_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/io/parquet/module/snappy.cpp
                                    ${PROJECT_SOURCE_DIR}/runtime/io/parquet/module/snappy_integers.cpp)
