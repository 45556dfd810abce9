package judge.list;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import javax.lang.model.element.Modifier;
import judge.build.Compilation;
import judge.build.Source;
import judge.build.Unit;

/**
 * Cuts the teacher's sources down to what the visible tests reach, going by names. `judge-visible`
 * and `judge-hidden` list the methods and classes of each kind of test, as `Places` names them.
 */
public final class Visible {
    /** A class or a member, which stays or goes as a whole. */
    private static final class Item {
        Unit unit;
        Tree tree;
        Item parent;
        String id;
        String name;
        /** Whether it runs without being named, as a constructor or a `@BeforeEach` method does. */
        boolean goesWithParent;
        /** Whether its name may stand without its class's, through a static import. */
        boolean isImported;
        final Set<String> mentions = new HashSet<>();
        final Set<String> strings = new HashSet<>();
    }

    private final Set<String> visible = new HashSet<>(Files.readAllLines(Path.of("judge-visible")));
    private final Set<String> hidden = new HashSet<>(Files.readAllLines(Path.of("judge-hidden")));
    private final Set<String> importedClasses = new HashSet<>();
    private final List<Item> items = new ArrayList<>();

    private Visible() throws IOException {}

    public static void main(String[] args) throws IOException {
        new Visible().cut(List.of(args));
    }

    private void cut(List<String> flags) throws IOException {
        List<Source> sources = Source.readAll("judge-teacher", false);
        sources.addAll(Source.readAll("judge-student", true));
        List<Unit> units = new Compilation(sources, flags).units;
        units.forEach(unit -> unit.imports().forEach(name -> importedClasses.add(Unit.prefixOf(name))));
        units.forEach(unit -> unit.classes().forEach(type -> addClass(unit, type, null, unit.nameOf(type))));

        // Students may use a helper that no test does. One that only hidden tests use is theirs.
        Set<Item> ofHidden = reachedFrom(item -> hidden.contains(item.id), item -> false);
        Predicate<Item> isHelper = item -> item.parent == null && !Roles.isTestSide(item.unit) && !ofHidden.contains(item);
        Set<Item> kept = reachedFrom(
            item -> visible.contains(item.id) || item.unit.source.isStudents || isHelper.test(item),
            item -> item.tree instanceof MethodTree && hidden.contains(item.id) && !visible.contains(item.id));

        Set<String> strings = new TreeSet<>();
        for (Item item : items) {
            if (kept.contains(item)) {
                strings.addAll(item.strings);
            } else if (item.parent == null || kept.contains(item.parent)) {
                item.unit.replace(item.tree, "");
            }
        }
        Map<String, String> texts = new HashMap<>();
        sources.forEach(Source::applyEdits);
        sources.stream().filter(source -> !source.isStudents).forEach(source -> texts.put(source.path, source.text()));
        Json.answer(Map.of("sources", texts, "strings", strings));
    }

    private Set<Item> reachedFrom(Predicate<Item> isRoot, Predicate<Item> isBarred) {
        Set<Item> reached = new HashSet<>();
        Set<String> names = new HashSet<>();
        for (int before = -1; before < reached.size(); ) {
            before = reached.size();
            for (Item item : items) {
                boolean hasParent = item.parent == null || reached.contains(item.parent);
                boolean isNamed = names.contains(item.name) && (hasParent || item.isImported);
                if (!isBarred.test(item) && (isRoot.test(item) || isNamed || hasParent && item.goesWithParent)) {
                    for (Item outer = item; outer != null && reached.add(outer); outer = outer.parent) {
                        names.addAll(outer.mentions);
                    }
                }
            }
        }
        return reached;
    }

    private Item add(Unit unit, Tree tree, Item parent, String id, CharSequence name) {
        Item item = new Item();
        item.unit = unit;
        item.tree = tree;
        item.parent = parent;
        item.id = id;
        item.name = name.toString();
        item.isImported = parent != null && importedClasses.contains(parent.id.replace('$', '.') + ".");
        // JUnit finds the source of a test's arguments by the test's own name.
        item.mentions.add(item.name);
        items.add(item);
        return item;
    }

    private void addClass(Unit unit, ClassTree type, Item parent, String id) {
        Item item = add(unit, type, parent, id, type.getSimpleName());
        boolean isPlain = type.getKind() == Tree.Kind.CLASS || type.getKind() == Tree.Kind.INTERFACE;
        if (!Roles.isTestSide(unit) || !isPlain) {
            read(type, item);
            // These only bring in the class, where a member is named through a static import.
            type.getMembers().forEach(member -> add(unit, member, item, id + "#", nameOf(member)).goesWithParent = true);
            return;
        }
        read(type.getModifiers(), item);
        read(type.getExtendsClause(), item);
        type.getImplementsClause().forEach(tree -> read(tree, item));
        type.getTypeParameters().forEach(tree -> read(tree, item));
        boolean holdsTests = visible.stream().anyMatch(test -> test.startsWith(id + "#"));
        for (Tree member : type.getMembers()) {
            if (member instanceof ClassTree) {
                addClass(unit, (ClassTree) member, item, id + "$" + nameOf(member));
            } else if (sharesDeclaration(unit, type, member)) {
                read(member, item);
            } else {
                Item inner = add(unit, member, item, id + "#" + nameOf(member), nameOf(member));
                inner.goesWithParent = runsUnnamed(member, holdsTests);
                read(member, inner);
            }
        }
    }

    /** As in `int a, b;`, where neither can be cut alone. */
    private static boolean sharesDeclaration(Unit unit, ClassTree type, Tree member) {
        return type.getMembers().stream().anyMatch(other -> other != member && unit.start(other) == unit.start(member));
    }

    private static String nameOf(Tree member) {
        if (member instanceof MethodTree) {
            return ((MethodTree) member).getName().toString();
        } else if (member instanceof VariableTree) {
            return ((VariableTree) member).getName().toString();
        }
        return member instanceof ClassTree ? ((ClassTree) member).getSimpleName().toString() : "";
    }

    private static boolean runsUnnamed(Tree member, boolean isInTestClass) {
        if (member instanceof BlockTree || nameOf(member).matches("<init>|setUp|tearDown")) {
            return true;
        }
        boolean isMethod = member instanceof MethodTree;
        ModifiersTree modifiers = isMethod ? ((MethodTree) member).getModifiers() : ((VariableTree) member).getModifiers();
        // A public method of a helper may override one that only a library calls.
        boolean mayOverride = isMethod && modifiers.getFlags().contains(Modifier.PUBLIC) && !modifiers.getFlags().contains(Modifier.STATIC);
        return mayOverride && !isInTestClass
            || modifiers.getAnnotations().stream().anyMatch(it -> !it.toString().matches("@(SuppressWarnings|SafeVarargs|Deprecated).*"));
    }

    private static void read(Tree tree, Item item) {
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitIdentifier(IdentifierTree name, Void unused) {
                item.mentions.add(name.toString());
                return null;
            }

            @Override
            public Void visitMemberSelect(MemberSelectTree name, Void unused) {
                item.mentions.add(name.getIdentifier().toString());
                return super.visitMemberSelect(name, null);
            }

            @Override
            public Void visitMemberReference(MemberReferenceTree name, Void unused) {
                item.mentions.add(name.getName().toString());
                return super.visitMemberReference(name, null);
            }

            @Override
            public Void visitLiteral(LiteralTree literal, Void unused) {
                if (literal.getValue() instanceof String) {
                    String text = (String) literal.getValue();
                    item.strings.add(text);
                    // As in `@MethodSource("pkg.Cases#sums")`.
                    if (text.matches("[\\w.$#]+")) {
                        item.mentions.addAll(List.of(text.split("[.$#]")));
                    }
                }
                return null;
            }
        }.scan(tree, null);
    }
}
