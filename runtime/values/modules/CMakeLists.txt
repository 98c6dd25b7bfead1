# Libraries that would slow every job's start are wrapped in modules, which are loaded on first use.
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(re2 REQUIRED)
find_package(simdutf REQUIRED)

function(pipe_value_module name library)
  add_library(pipe_${name} MODULE ${name}.cpp)
  target_link_libraries(pipe_${name} PRIVATE ${library})
  add_dependencies(pipe_runtime pipe_${name})
endfunction()

pipe_value_module(base64 simdutf::simdutf)
pipe_value_module(digests OpenSSL::Crypto)
pipe_value_module(letter_case ICU::uc)
pipe_value_module(re2 re2::re2)
