package shop;

import org.junit.jupiter.api.Test;

abstract class CartContract {
    Cart cart = new Cart(String::length);

    @Test
    void startsEmpty() {
        assert cart.total() == 0;
    }
}
