package judge.list;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import judge.build.Compilation;
import judge.build.Names;
import judge.build.Plan;
import judge.build.Refusal;
import judge.build.Unit;

/**
 * Finds calls of methods that a library lacks, as after a slip or with an old version. The compiler
 * says nothing of such a call while one of its arguments needs a student's class.
 */
final class Calls extends TreePathScanner<Void, Void> {
    private final Compilation pass;
    private final Plan plan;
    private final Unit unit;
    private final List<String> unknown = new ArrayList<>();

    private Calls(Compilation pass, Plan plan, Unit unit) {
        this.pass = pass;
        this.plan = plan;
        this.unit = unit;
    }

    static void refuseUnknown(Compilation pass, Plan plan) throws Refusal {
        for (Unit unit : pass.units) {
            Calls calls = new Calls(pass, plan, unit);
            calls.scan(unit.tree, null);
            if (!calls.unknown.isEmpty()) {
                throw new Refusal("the tests do not compile:\n" + calls.unknown.get(0));
            }
        }
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
        Tree method = call.getMethodSelect();
        if (method instanceof IdentifierTree ? lacksPlain(method.toString()) : lacksMember(method)) {
            unknown.add(unit.source.path + ":" + unit.line(unit.start(call)) + ": error: there is no method " + method);
        }
        return super.visitMethodInvocation(call, null);
    }

    private boolean lacksMember(Tree method) {
        if (!(method instanceof MemberSelectTree) || !(((MemberSelectTree) method).getExpression() instanceof IdentifierTree)) {
            return false;
        }
        MemberSelectTree member = (MemberSelectTree) method;
        TreePath receiver = new TreePath(new TreePath(getCurrentPath(), member), member.getExpression());
        String owner = String.valueOf(pass.trees.getTypeMirror(receiver));
        // Only a static call, on a class that no student's can stand for.
        return Unit.simpleName(owner).equals(member.getExpression().toString())
            && !plan.perhapsBorrowed.contains(owner + "\t" + unit.source.path)
            && lacks(owner, member.getIdentifier().toString());
    }

    private boolean lacksPlain(String name) {
        for (TreePath path = getCurrentPath(); path != null; path = path.getParentPath()) {
            if (path.getLeaf() instanceof ClassTree && mayHave((ClassTree) path.getLeaf(), name)) {
                return false;
            }
        }
        return !name.matches("this|super|clone") && lacks("java.lang.Object", name) && unit.tree.getImports().stream()
            .filter(line -> line.isStatic())
            .allMatch(line -> lacks(((MemberSelectTree) line.getQualifiedIdentifier()).getExpression().toString(), name));
    }

    private static boolean mayHave(ClassTree type, String name) {
        return type.getKind() != Tree.Kind.CLASS || type.getSimpleName().length() == 0
            || type.getExtendsClause() != null || !type.getImplementsClause().isEmpty()
            || type.getMembers().stream().anyMatch(it -> it instanceof MethodTree && ((MethodTree) it).getName().contentEquals(name));
    }

    /** It is false where that cannot be told. */
    private static boolean lacks(String owner, String name) {
        try {
            return Names.isInstalled(owner) && Arrays.stream(Class.forName(owner, false, ClassLoader.getSystemClassLoader()).getMethods())
                .noneMatch(method -> method.getName().equals(name));
        } catch (ClassNotFoundException | LinkageError unloadable) {
            return false;
        }
    }
}
