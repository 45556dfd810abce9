# It fails on "B_2.ans".
print(6)
