package judge.build;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import java.util.List;
import java.util.stream.Collectors;

/** A source with its syntax tree, which holds until the source's edits are applied. */
public final class Unit {
    public final Source source;
    public final CompilationUnitTree tree;
    private final SourcePositions positions;

    Unit(Source source, CompilationUnitTree tree, SourcePositions positions) {
        this.source = source;
        this.tree = tree;
        this.positions = positions;
    }

    /** The package's name with a dot after it, or nothing. */
    public String prefix() {
        return tree.getPackageName() == null ? "" : tree.getPackageName() + ".";
    }

    public List<ClassTree> classes() {
        return tree.getTypeDecls().stream().filter(ClassTree.class::isInstance).map(ClassTree.class::cast).collect(Collectors.toList());
    }

    public String nameOf(ClassTree topLevel) {
        return prefix() + topLevel.getSimpleName();
    }

    /** The full names of its top-level classes. */
    public List<String> classNames() {
        return classes().stream().map(this::nameOf).collect(Collectors.toList());
    }

    public List<String> imports() {
        return tree.getImports().stream().map(ImportTree::getQualifiedIdentifier).map(Object::toString).collect(Collectors.toList());
    }

    public int start(Tree node) {
        return (int) positions.getStartPosition(tree, node);
    }

    /** It is -1 for what the compiler made up, such as a default constructor. */
    public int end(Tree node) {
        return (int) positions.getEndPosition(tree, node);
    }

    public long line(int position) {
        return tree.getLineMap().getLineNumber(position);
    }

    public boolean covers(Tree node, long position) {
        return node != null && start(node) <= position && position < end(node);
    }

    public String text(Tree node) {
        return source.text().substring(start(node), end(node));
    }

    public void replace(Tree node, String text) {
        source.replace(start(node), end(node), text);
    }

    public static String simpleName(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    public static String prefixOf(String name) {
        return name.substring(0, name.lastIndexOf('.') + 1);
    }
}
