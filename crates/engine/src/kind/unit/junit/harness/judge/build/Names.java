package judge.build;

import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Edits sources so that each name in the tests means the class that the teacher meant. */
public final class Names {
    /** Added to a name so that it means nothing. */
    public static final String UNRESOLVABLE = "$$absent";

    private Names() {}

    /** Whether a library or the JDK has the class. */
    public static boolean isInstalled(String name) {
        return ClassLoader.getSystemResource(name.replace('.', '/') + ".class") != null;
    }

    /** Keeps a class such as `java.util.Stack` from being tested in the place of one that a student did not write. */
    public static void hideNamesakes(Unit teachers, Collection<String> absent) {
        List<String> wildcards = new ArrayList<>(List.of("java.lang.*"));
        teachers.imports().stream().filter(name -> name.endsWith("*")).forEach(wildcards::add);
        Set<String> hidden = new HashSet<>();
        for (String name : absent) {
            String simple = Unit.simpleName(name);
            boolean isMeant = name.equals(teachers.prefix() + simple) || teachers.imports().contains(name);
            if (isMeant && wildcards.stream().anyMatch(wildcard -> isInstalled(Unit.prefixOf(wildcard) + simple))) {
                hidden.add(simple);
            }
        }
        for (String name : teachers.imports()) {
            if (isInstalled(name)) {
                hidden.remove(Unit.simpleName(name));
            }
        }
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitIdentifier(IdentifierTree name, Void unused) {
                if (hidden.contains(name.toString())) {
                    teachers.replace(name, name + UNRESOLVABLE);
                }
                return null;
            }
        }.scan(teachers.tree, null);
    }

    /** An import by name wins over a student's class in the same package, such as a rival `Assertions`. */
    static void importByName(Unit teachers, List<String> classes) {
        int at = teachers.tree.getPackage() == null ? 0 : teachers.end(teachers.tree.getPackage());
        classes.forEach(name -> teachers.source.replace(at, at, "import " + name + ";"));
    }

    /** Moves students' files into the packages where the tests look for them. */
    static void movePackages(List<Unit> students, Set<String> expected) {
        Set<String> declared = new HashSet<>();
        students.forEach(unit -> declared.addAll(unit.classNames()));
        Map<Unit, String> targets = new HashMap<>();
        Map<String, String> packages = new HashMap<>();
        Set<String> taken = new HashSet<>(declared);
        for (Unit unit : students) {
            if (unit.classNames().stream().anyMatch(expected::contains)) {
                packages.put(unit.prefix(), unit.prefix());
                continue;
            }
            for (String wanted : expected) {
                if (unit.classNames().contains(unit.prefix() + Unit.simpleName(wanted)) && taken.add(wanted)) {
                    targets.putIfAbsent(unit, Unit.prefixOf(wanted));
                    packages.putIfAbsent(unit.prefix(), Unit.prefixOf(wanted));
                }
            }
        }
        // A student's own helpers go with the classes beside them.
        Map<String, String> renamed = new HashMap<>();
        for (Unit unit : students) {
            targets.putIfAbsent(unit, packages.getOrDefault(unit.prefix(), unit.prefix()));
            unit.classNames().forEach(name -> renamed.put(name, targets.get(unit) + Unit.simpleName(name)));
        }
        packages.forEach((from, to) -> renamed.put(from + "*", to + "*"));
        students.forEach(unit -> move(unit, targets.get(unit), renamed));
    }

    private static void move(Unit unit, String prefix, Map<String, String> renamed) {
        if (!prefix.equals(unit.prefix())) {
            String declaration = prefix.isEmpty() ? "" : "package " + prefix.substring(0, prefix.length() - 1) + ";";
            if (unit.tree.getPackage() == null) {
                unit.source.replace(0, 0, declaration);
            } else {
                unit.replace(unit.tree.getPackage(), declaration);
            }
        }
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitImport(ImportTree line, Void unused) {
                // Nothing can be imported from the unnamed package.
                if (!renamed.getOrDefault(line.getQualifiedIdentifier().toString(), ".").contains(".")) {
                    unit.replace(line, "");
                }
                return super.visitImport(line, null);
            }

            @Override
            public Void visitMemberSelect(MemberSelectTree name, Void unused) {
                String old = name.toString();
                if (!renamed.getOrDefault(old, old).equals(old)) {
                    unit.replace(name, renamed.get(old));
                }
                return super.visitMemberSelect(name, null);
            }
        }.scan(unit.tree, null);
    }
}
