package shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
    private final Prices prices;
    private final List<String> items = new ArrayList<>();

    public Cart(Prices prices) { this.prices = prices; }
    public void add(String item) { items.add(item); }
    public List<String> items() { return items; }
    public int total() { return items.stream().mapToInt(prices::of).sum(); }
    public void clear() { items.clear(); }
}
