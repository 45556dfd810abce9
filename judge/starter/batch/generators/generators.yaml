# The secret tests. The samples are plain files in data/sample.

# This solution writes each test's answer.
solution: /submissions/accepted/running_sum.py

data:
  secret:
    data:
      # A test is written out...
      - least:
          in: |
            1
            -1000000000
      - greatest:
          in: |
            1
            1000000000
      # ...or printed by a program in this folder. {seed} is fixed by the command's text.
      - small:
          generate: values.py {seed} 10 -9 9
          count: 3
      - negative: values.py {seed} 100 -1000 -1
      - positive: values.py {seed} 100 1 1000
      - large: values.py {seed} 50000 -1000000000 1000000000
      - largest-sum: values.py {seed} 50000 1000000000 1000000000
