package shop;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import com.google.common.truth.Truth;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.Test;

public class LibrariesTest {
    private static Cart withTea(Prices prices) {
        Cart cart = new Cart(prices);
        cart.add("tea");
        return cart;
    }

    @Test
    public void assertJ() {
        SoftAssertions.assertSoftly(softly -> softly.assertThat(withTea(null).items()).isEqualTo(List.of("tea")));
    }

    @Test
    public void hamcrest() {
        assertThat(withTea(null).items(), contains("tea"));
    }

    @Test
    public void mockito() {
        Prices prices = mock(Prices.class);
        withTea(prices).total();
        verify(prices).of("tea");
    }

    @Test
    public void truth() {
        Truth.assertThat(withTea(item -> 2).total()).isEqualTo(2);
    }
}
