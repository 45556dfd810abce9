import random

from shop import rates

SOLD = []


class Empty(ValueError):
    pass


class Cart:
    def __init__(self):
        self.prices = []

    def add(self, price):
        self.prices.append(price)
        SOLD.append(price)

    def __len__(self):
        return len(self.prices)


def total(prices):
    """The sum with tax."""
    if not prices:
        raise Empty("nothing to pay")
    return sum(prices) + rates.TAX


def load(path):
    with open(path) as file:
        return {name: int(price) for name, price in (line.split(",") for line in file)}


def save(path, prices):
    with open(path, "w") as file:
        file.write(str(total(prices)))


def lucky_price(price):
    return price - random.randint(1, price)


def ask():
    print(total([int(input("price? "))]))


if __name__ == "__main__":
    ask()
