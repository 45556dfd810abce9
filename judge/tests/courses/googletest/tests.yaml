build: make tests.bin
command: ./tests.bin --gtest_output=xml:results.xml
hidden_files: [tests/hidden.cpp]
tests:
  Mean.*: {points: 2}
  Largest.OfNegatives: {points: 4}
