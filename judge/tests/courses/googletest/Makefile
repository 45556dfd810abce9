tests.bin: src/stats.cpp $(wildcard tests/*.cpp)
	g++ -Isrc $^ -lgtest -lgtest_main -pthread -o $@
