import pytest
from shop import till


@pytest.fixture(scope="module")
def cart():
    return till.Cart()
