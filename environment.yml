# Everything that builds and tests Lacuna, for machines without root. See docs/install.md.
name: lacuna
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - cli11
  - eigen >=3.4
  - fast_float
  - fmt
  - gnuplot
  - libboost-headers
  - libiconv
  - libmatio
  - libpng
  - libzip
  - nlohmann_json
  - simdjson
  - xxhash
  - zlib
  # The Python module
  - python >=3.11
  - numpy
  - pip
  - pybind11
  - scikit-build-core
  # Tests and benchmarks
  - benchmark
  - catch2
  - jsonschema
  - pandas
  - pytest
  - scipy
