// Halves the range that holds the wolf, always cutting between two pairs.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Main {
    private static final BufferedReader INPUT =
            new BufferedReader(new InputStreamReader(System.in));

    private static int readNumber() throws IOException {
        return Integer.parseInt(INPUT.readLine().trim());
    }

    // A StringBuilder, as the first use of + on strings costs tens of milliseconds.
    private static void say(int type, int first, int second) {
        StringBuilder line = new StringBuilder();
        System.out.println(line.append(type).append(' ').append(first).append(' ').append(second));
        System.out.flush();
    }

    private static int ask(int left, int right) throws IOException {
        say(0, left, right);
        return readNumber();
    }

    public static void main(String[] arguments) throws IOException {
        int low = 1;
        int high = readNumber();
        while (low < high) {
            int cut = low + 2 * ((high - low + 2) / 4);
            if (ask(low, cut - 1) == 0) {
                low = cut;
            } else {
                high = cut - 2;
            }
        }
        say(1, ask(low, low), low);
    }
}
