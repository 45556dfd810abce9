package judge.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What listing the tests found out for building each submission. Classes go by their full names. */
public final class Plan {
    /** The classes that students write. */
    public final Set<String> expected = new TreeSet<>();
    /** The teacher's classes that no honest submission uses: the tests and their reference. */
    public final Set<String> testSide = new TreeSet<>();
    /** `CLASS\tPATH`: the teacher's file means that library's class by its simple name. */
    public final Set<String> borrowed = new TreeSet<>();
    /** The same, where a student's class of that name may be meant instead. */
    public final Set<String> perhapsBorrowed = new TreeSet<>();

    private List<Set<String>> parts() {
        return List.of(expected, testSide, borrowed, perhapsBorrowed);
    }

    /** An empty line ends each part. */
    public String text() {
        List<String> lines = new ArrayList<>();
        for (Set<String> part : parts()) {
            lines.addAll(part);
            lines.add("");
        }
        return String.join("\n", lines);
    }

    static Plan read() throws IOException {
        Plan plan = new Plan();
        int part = 0;
        for (String line : Files.readAllLines(Path.of("judge-plan"))) {
            if (line.isEmpty()) {
                part++;
            } else {
                plan.parts().get(part).add(line);
            }
        }
        return plan;
    }
}
