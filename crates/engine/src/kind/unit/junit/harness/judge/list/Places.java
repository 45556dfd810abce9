package judge.list;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import judge.build.Unit;

/** Where each class and method is written. They go by `CLASS` and `CLASS#METHOD`, with binary names. */
final class Places {
    private final Map<String, Integer> ranks = new HashMap<>();
    private final Map<String, List<List<Object>>> lines = new HashMap<>();

    Places(List<Unit> units) {
        for (Unit unit : units) {
            String[] text = unit.source.text().split("\n", -1);
            unit.classes().forEach(type -> addClass(unit, text, unit.nameOf(type), type));
        }
    }

    /** It grows with the place in the files. */
    int rank(String name) {
        return ranks.getOrDefault(name, Integer.MAX_VALUE);
    }

    /** The file and the number of each line at which a comment marks it: its heading, and the comments above that. */
    List<List<Object>> lines(String name) {
        return lines.getOrDefault(name, List.of());
    }

    private void addClass(Unit unit, String[] text, String name, ClassTree type) {
        int afterModifiers = Math.max(unit.start(type), unit.end(type.getModifiers()));
        add(unit, text, name, type, unit.source.text().indexOf('{', afterModifiers));
        for (Tree member : type.getMembers()) {
            if (member instanceof ClassTree) {
                addClass(unit, text, name + "$" + ((ClassTree) member).getSimpleName(), (ClassTree) member);
            } else if (member instanceof MethodTree && ((MethodTree) member).getBody() != null) {
                MethodTree method = (MethodTree) member;
                add(unit, text, name + "#" + method.getName(), method, unit.start(method.getBody()));
            }
        }
    }

    private void add(Unit unit, String[] text, String name, Tree node, int headingEnd) {
        ranks.putIfAbsent(name, ranks.size());
        int first = (int) unit.line(unit.start(node));
        while (first > 1 && first - 2 < text.length && text[first - 2].strip().startsWith("//")) {
            first--;
        }
        for (long line = first; line <= unit.line(headingEnd); line++) {
            lines.computeIfAbsent(name, unused -> new ArrayList<>()).add(List.of(unit.source.path, line));
        }
    }
}
