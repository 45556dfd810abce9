from lib.maths import add

print(add(*map(int, input().split())))
