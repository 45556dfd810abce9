name: stones
time_limit: 10
memory_limit: 256
infile: ''
outfile: ''
