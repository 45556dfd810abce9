// Each cell is an object that refers to its four neighbours.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StreamTokenizer;

public class Main {
    private static final class Cell {
        int value;
        final Cell[] portals = new Cell[4];
    }

    private static final StreamTokenizer INPUT =
            new StreamTokenizer(new BufferedReader(new InputStreamReader(System.in)));

    private static int readNumber() throws IOException {
        INPUT.nextToken();
        return (int) INPUT.nval;
    }

    public static void main(String[] arguments) throws IOException {
        StringBuilder output = new StringBuilder();
        Cell here = new Cell();
        for (int remaining = readNumber(); remaining > 0; remaining--) {
            int type = readNumber();
            if (type == 1) {
                int direction = readNumber();
                int value = readNumber();
                if (here.portals[direction] != null) {
                    output.append("Invalid\n");
                    continue;
                }
                Cell created = new Cell();
                created.value = value;
                created.portals[(direction + 2) % 4] = here;
                here.portals[direction] = created;
            } else if (type == 2) {
                Cell next = here.portals[readNumber()];
                if (next == null) {
                    output.append("Invalid\n");
                } else {
                    here = next;
                }
            } else if (type == 3) {
                here.value = readNumber();
            } else {
                output.append(here.value).append('\n');
            }
        }
        System.out.print(output);
        System.out.flush();
    }
}
