public class Deep {
    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }

    public static void main(String[] args) {
        try {
            System.out.println(depth(20_000_000) - 19_999_997);
        } catch (StackOverflowError e) {
            System.out.println(0);
        }
    }
}
