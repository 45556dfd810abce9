package shop;

public class Cart {
    // TODO
}
