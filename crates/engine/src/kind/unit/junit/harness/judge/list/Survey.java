package judge.list;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import judge.build.Compilation;
import judge.build.Names;
import judge.build.Plan;
import judge.build.Refusal;
import judge.build.Unit;

/** Reads an analyzed pass over the teacher's files: what their names mean, and whose fault each error is. */
final class Survey {
    private static final Pattern LIBRARY = Pattern.compile(
        "(?!(com|org)\\.example\\.)(org|com|net|io|javax?|jakarta|javafx|lombok|junit|jh61b|edu\\.princeton)\\..*");
    /** No course has its students write these anew. */
    private static final Pattern BASIC = Pattern.compile(
        "java\\.lang\\.(String|Object|System|Integer|Long|Double|Boolean|Math|Override|Exception|RuntimeException)");
    private static final Pattern OUTERMOST_CLASS = Pattern.compile("([^.A-Z][^.]*\\.)*[A-Z][^.]*");

    private final Compilation pass;
    private final Plan plan;
    private final boolean hasSolution;
    /** The first two parts of each package that the assignment itself has. */
    private final Set<String> ownRoots = new HashSet<>();

    Survey(Compilation pass, Plan plan, boolean hasSolution) {
        this.pass = pass;
        this.plan = plan;
        this.hasSolution = hasSolution;
        pass.units.forEach(unit -> ownRoots.add(rootOf(unit.prefix())));
        plan.expected.forEach(name -> ownRoots.add(rootOf(name)));
    }

    private static String rootOf(String name) {
        return name.replaceFirst("^([^.]*\\.[^.]*)\\..*", "$1");
    }

    void refuseMissingLibraries() throws Refusal {
        for (Diagnostic<? extends JavaFileObject> error : pass.errors()) {
            Unit unit = pass.unitOf(error);
            for (ImportTree line : unit == null ? List.<ImportTree>of() : unit.tree.getImports()) {
                if (unit.covers(line, error.getPosition())) {
                    checkImport(unit, line.getQualifiedIdentifier().toString(), error);
                }
            }
        }
    }

    /** Completes the plan, and refuses the errors that no student's class could mend. */
    void run() throws Refusal {
        refuseMissingLibraries();
        List<Diagnostic<? extends JavaFileObject>> faults = new ArrayList<>();
        pass.units.stream().filter(unit -> !unit.source.isStudents).forEach(this::noteBorrowed);
        for (Diagnostic<? extends JavaFileObject> error : pass.errors()) {
            Unit unit = pass.unitOf(error);
            if (hasSolution || unit == null || !isStudentsToMend(unit, error)) {
                faults.add(error);
            }
        }
        if (!faults.isEmpty()) {
            throw new Refusal("the tests do not compile" + (hasSolution ? " with the solution" : "") + ":\n" + pass.describe(faults));
        }
    }

    private void checkImport(Unit unit, String name, Diagnostic<? extends JavaFileObject> error) throws Refusal {
        boolean isUnknownPackage = error.getCode().equals("compiler.err.doesnt.exist") && !ownRoots.contains(rootOf(name));
        boolean isLibrary = LIBRARY.matcher(name).matches() && !ownRoots.contains(rootOf(name));
        // Only a test may import a package that students have yet to make.
        if (isLibrary || isUnknownPackage && (hasSolution || !Roles.isTestSide(unit))) {
            throw new Refusal(unit.source.path + ":" + error.getLineNumber() + ": the library that has " + name
                + " is not installed; put its jar in the assignment's lib/ folder"
                + (hasSolution ? "" : ", or if students write that class, name it in a comment `judge: module=NAME`"));
        }
        Matcher type = OUTERMOST_CLASS.matcher(name);
        if (!hasSolution && type.lookingAt() && pass.units.stream().noneMatch(other -> other.classNames().contains(type.group()))) {
            plan.expected.add(type.group());
        }
    }

    private void noteBorrowed(Unit unit) {
        new TreePathScanner<Void, Void>() {
            @Override
            public Void visitIdentifier(IdentifierTree name, Void unused) {
                Element element = pass.trees.getElement(getCurrentPath());
                if (element instanceof TypeElement && ((TypeElement) element).getNestingKind() == NestingKind.TOP_LEVEL) {
                    String full = ((TypeElement) element).getQualifiedName().toString();
                    if (Unit.simpleName(full).contentEquals(name.getName()) && !unit.imports().contains(full) && Names.isInstalled(full)) {
                        boolean isSure = hasSolution || !full.startsWith("java.") || BASIC.matcher(full).matches();
                        (isSure ? plan.borrowed : plan.perhapsBorrowed).add(full + "\t" + unit.source.path);
                    }
                }
                return null;
            }
        }.scan(unit.tree, null);
    }

    private boolean isStudentsToMend(Unit unit, Diagnostic<? extends JavaFileObject> error) {
        TreePath path = innermost(unit, error.getPosition());
        if (path == null) {
            return false;
        }
        Tree node = path.getLeaf();
        TreePath member = path;
        for (; member.getParentPath() != null; member = member.getParentPath()) {
            Tree outer = member.getLeaf();
            if (outer instanceof ImportTree) {
                return true;
            }
            // Without it, the test or its points would be lost in silence.
            if (outer instanceof AnnotationTree && !unit.text(outer).matches("(?s)@Override|.*\\.class\\b.*")) {
                return false;
            }
            if (outer instanceof ClassTree || member.getParentPath().getLeaf() instanceof ClassTree) {
                break;
            }
        }
        if (!error.getCode().startsWith("compiler.err.cant.resolve")) {
            return touchesStudents(unit, member) || inheritsFromStudents(unit, path);
        }
        if (node instanceof MemberSelectTree) {
            String owner = typeOf(new TreePath(path, ((MemberSelectTree) node).getExpression())).replaceAll("<.*", "");
            return !Names.isInstalled(owner) || plan.perhapsBorrowed.contains(owner + "\t" + unit.source.path);
        }
        Tree parent = path.getParentPath().getLeaf();
        String name = node.toString().replace(Names.UNRESOLVABLE, "");
        boolean isCall = parent instanceof MethodInvocationTree && ((MethodInvocationTree) parent).getMethodSelect() == node;
        if (isCall || !Character.isUpperCase(name.charAt(0))) {
            return unit.imports().stream().anyMatch(line -> plan.expected.stream().anyMatch(type -> line.startsWith(type + ".")))
                || inheritsFromStudents(unit, path);
        }
        expectClass(unit, name);
        return true;
    }

    /** It may be in the file's own package, or in one of the students' from which the file imports all. */
    private void expectClass(Unit unit, String name) {
        if (plan.expected.stream().anyMatch(known -> Unit.simpleName(known).equals(name)) || !name.matches("[\\w$]+")) {
            return;
        }
        plan.expected.add(unit.prefix() + name);
        for (String line : unit.imports()) {
            if (line.matches("[a-z\\d_.]+\\*") && (!LIBRARY.matcher(line).matches() || ownRoots.contains(rootOf(line)))) {
                plan.expected.add(Unit.prefixOf(line) + name);
            }
        }
    }

    private boolean inheritsFromStudents(Unit unit, TreePath inner) {
        for (TreePath path = inner; path != null; path = path.getParentPath()) {
            if (path.getLeaf() instanceof ClassTree) {
                ClassTree type = (ClassTree) path.getLeaf();
                List<Tree> parents = new ArrayList<>(type.getImplementsClause());
                parents.add(type.getExtendsClause());
                for (Tree parent : parents) {
                    if (parent != null && touchesStudents(unit, new TreePath(path, parent))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private String typeOf(TreePath path) {
        TypeMirror type = pass.trees.getTypeMirror(path);
        return type == null ? "" : type.toString();
    }

    private boolean touchesStudents(Unit unit, TreePath member) {
        Boolean found = new TreePathScanner<Boolean, Void>() {
            @Override
            public Boolean visitIdentifier(IdentifierTree name, Void unused) {
                TypeMirror type = pass.trees.getTypeMirror(getCurrentPath());
                String text = typeOf(getCurrentPath());
                return type != null && type.getKind() == TypeKind.ERROR
                    || plan.expected.stream().anyMatch(text::contains)
                    || plan.perhapsBorrowed.contains(text.replaceAll("<.*", "") + "\t" + unit.source.path);
            }

            @Override
            public Boolean reduce(Boolean one, Boolean other) {
                return Boolean.TRUE.equals(one) || Boolean.TRUE.equals(other);
            }
        }.scan(member, null);
        return Boolean.TRUE.equals(found);
    }

    private static TreePath innermost(Unit unit, long position) {
        TreePath[] found = {null};
        new TreePathScanner<Void, Void>() {
            @Override
            public Void scan(Tree node, Void unused) {
                if (!unit.covers(node, position)) {
                    return null;
                }
                found[0] = new TreePath(getCurrentPath(), node);
                return super.scan(node, null);
            }
        }.scan(new TreePath(unit.tree), null);
        return found[0];
    }
}
