package shop;

import static org.junit.jupiter.api.Assertions.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.MethodSource;

class CartTest extends CartContract {
    private static final String SECRET_ITEM = "marzipan";

    @ParameterizedTest
    @DisplayName("The total is the sum of the prices")
    @CsvFileSource(resources = "/prices.csv")
    void total(String item, int price) {
        cart.add(item);
        assertEquals(price, cart.total());
    }

    static Stream<String> secretItems() {
        return Stream.of(SECRET_ITEM, "nougat");
    }

    // judge: hidden points=3
    @ParameterizedTest
    @MethodSource("secretItems")
    void secret(String item) throws Exception {
        cart.add(item);
        cart.add(Files.readString(Path.of("data/secret.txt")).strip());
        assertEquals(item.length() + 7, cart.total());
    }

    @Bonus
    void clears() {
        cart.add("tea");
        assertDoesNotThrow(() -> cart.clear());
        Assertions.assertTrue(cart.items().isEmpty());
    }

    @Test
    @Disabled
    void later() {
        fail();
    }

    @Nested
    class Receipt {
        @Test
        void isWritten() throws Exception {
            cart.add("tea");
            Files.write(Path.of("receipt.txt"), cart.items());
            assertEquals(List.of("tea"), Files.readAllLines(Path.of("receipt.txt")));
        }
    }

    static class AloneTest {
        @TestFactory
        Stream<DynamicTest> counts() {
            return Stream.of(1, 2).map(count -> DynamicTest.dynamicTest("of " + count, () -> {
                Cart cart = new Cart(item -> count);
                cart.add("tea");
                assertEquals(count, cart.total());
            }));
        }
    }
}
