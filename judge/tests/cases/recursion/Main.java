class Picture {
    static String art = """
        /*\\
        """;
}

public class Main {
    static void f(int n) { for (int next : java.util.List.of(1 - n)) f(next); }

    public static void main(String[] args) { f(0); }
}
