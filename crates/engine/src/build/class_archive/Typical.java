import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StreamTokenizer;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.PriorityQueue;
import java.util.Scanner;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Loads the JDK's classes that solutions commonly need. */
class Typical {
    public static void main(String[] args) throws IOException {
        Scanner scanner = new Scanner("1 2 3 word\nline\n");
        double sum = scanner.nextInt() + scanner.nextLong() + scanner.nextDouble();
        String words = scanner.next() + " " + scanner.nextLine() + scanner.hasNext();

        BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));
        new StreamTokenizer(reader).nextToken();
        TreeMap<String, BigInteger> totals = new TreeMap<>();
        totals.merge(new StringTokenizer(words).nextToken(), BigInteger.TEN, BigInteger::add);
        PriorityQueue<Integer> queue = new PriorityQueue<>((a, b) -> b - a);
        Arrays.stream("2 1".split("\\s+")).mapToInt(Integer::parseInt).forEach(queue::add);

        PrintWriter writer = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        writer.printf("%d %.3f %s%n", queue.size(), sum, totals);
        writer.println(queue.stream().sorted().map(String::valueOf).collect(Collectors.joining(" ")));
        writer.flush();
    }
}
