# The toolchain and libraries. `./dev` installs them into the user's cache folder.
name: pipe
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - clangxx=22.1
  - clang-tools=22.1
  - compiler-rt=22.1
  - llvmdev=22.1
  - lld=22.1
  - sysroot_linux-64=2.34
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - patchelf=0.19
  - antlr=4.13.1
  # Libraries
  - antlr-cpp-runtime=4.13.1
  - openmpi=5.0
  - cli11=2.7
  - gtest=1.17
  - gmock=1.17
  - libarrow=25.0
  - libparquet=25.0
  - simdjson=4.6
  - re2=2025.11
  - fast_float=8.1
  - simdutf=8.2
  - fmt=12.2
  - xxhash=0.8
  - zstd=1.5
  - zlib=1.3
  - isa-l=2.32
  - bzip2=1.0
  - lz4-c=1.10
  - libutf8proc=2.11
  - openssl=3.6
  - mimalloc=3.4
  - libedit=3.1
  - libpq=18.6
  - libsqlite=3.54
  - nlohmann_json=3.12
  - libxml2-devel=2.15
  - tzdata
  # Servers that the tests start
  - postgresql=18.6
  - seaweedfs=4.18
  # The client that tests the language server
  - python-lsp-jsonrpc=1.1
  - lsprotocol=2025.0
  # Linters
  - python=3.12
  - ruff=0.16
  - mypy=1.20
