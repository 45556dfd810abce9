a, b = map(int, input().split())
print(a + b if a < 50 else a)
