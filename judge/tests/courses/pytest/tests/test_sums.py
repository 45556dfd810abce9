import pytest
from shop import rates, till
from shop.till import SOLD, Empty, total


@pytest.mark.parametrize(
    "prices, due",
    [
        ([1], 11),
        ([1, 2], 13),
        pytest.param([4001, 4002], 8013, marks=pytest.mark.hidden),
        pytest.param([], 0, marks=pytest.mark.skip),
    ],
)
def test_total(prices, due):
    assert total(prices) == due


def test_empty():
    with pytest.raises(Empty, match="nothing"):
        total([])


def test_other_tax(monkeypatch):
    monkeypatch.setattr(rates, "TAX", 0)
    assert total([2]) == 2


@pytest.mark.bonus
def test_docstring():
    assert total.__doc__ and till.__file__.endswith("till.py")


class Adding:
    def test_add(self, cart):
        before = len(cart)
        cart.add(self.price)
        assert len(cart) == before + 1 and SOLD[-1] == self.price


class TestCheap(Adding):
    price = 1

    class TestNested:
        def test_type(self, cart):
            assert isinstance(cart, till.Cart) and type(cart) is till.Cart
            assert issubclass(till.Cart, object) and isinstance(till.Cart, type)


class TestDear(Adding):
    price = 100
