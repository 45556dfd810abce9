package judge.build;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** As much of a class file as it takes to see what it uses and to wrap its `equals`. See chapter 4 of the JVM's specification. */
final class ClassFile {
    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final int STRING = 8;
    private static final int FIELD = 9;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;
    private static final int NAME_AND_TYPE = 12;
    /** The bytes after each tag, but for UTF8's. */
    private static final int[] CONSTANT_BYTES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    private static final int POOL_COUNT_AT = 8;
    private static final int PRIVATE_SYNTHETIC = 0x1002;
    private static final int STATIC_NATIVE_OR_ABSTRACT = 0x0508;
    private static final String EQUALS_TYPE = "(Ljava/lang/Object;)Z";

    private final ByteBuffer bytes;
    /** Where each constant starts, or 0 for an index that is not used. */
    private final int[] constants;
    private final int poolEnd;

    ClassFile(byte[] contents) {
        bytes = ByteBuffer.wrap(contents);
        constants = new int[u2(POOL_COUNT_AT)];
        int at = POOL_COUNT_AT + 2;
        for (int index = 1; index < constants.length; index++) {
            constants[index] = at;
            int tag = contents[at];
            at += 1 + (tag == UTF8 ? 2 + u2(at + 1) : CONSTANT_BYTES[tag]);
            if (CONSTANT_BYTES[tag] == 8) {
                index++;
            }
        }
        poolEnd = at;
    }

    private int u2(int at) {
        return bytes.getChar(at);
    }

    /** The text of the constant whose index is at this place. */
    private String text(int at) {
        int start = constants[u2(at)];
        return new String(bytes.array(), start + 3, u2(start + 1), StandardCharsets.UTF_8);
    }

    /** Each class that it names, as `java.lang.Class`, each member, as `java.lang.Class#forName`, and each string after a quote. */
    List<String> uses() {
        List<String> names = new ArrayList<>();
        for (int at : constants) {
            int tag = at == 0 ? 0 : bytes.get(at);
            if (tag == CLASS) {
                names.add(text(at + 1).replace('/', '.'));
            } else if (tag == STRING) {
                names.add('"' + text(at + 1));
            } else if (tag == FIELD || tag == METHOD || tag == INTERFACE_METHOD) {
                names.add(text(constants[u2(at + 1)] + 1).replace('/', '.') + "#" + text(constants[u2(at + 3)] + 1));
            }
        }
        return names;
    }

    /** The class with an `equals` that shows each answer of the old one to `Hooks.equal`. */
    byte[] withWatchedEquals() throws IOException {
        int at = poolEnd + 8 + 2 * u2(poolEnd + 6);
        int fields = u2(at);
        for (at += 2; fields > 0; fields--) {
            at = afterMember(at);
        }
        int methodCountAt = at;
        at += 2;
        for (int methods = u2(methodCountAt); methods > 0; methods--, at = afterMember(at)) {
            if (text(at + 2).equals("equals") && text(at + 4).equals(EQUALS_TYPE) && (u2(at) & STATIC_NATIVE_OR_ABSTRACT) == 0) {
                return wrapped(methodCountAt, at);
            }
        }
        return bytes.array();
    }

    private int afterMember(int start) {
        int at = start + 8;
        for (int attributes = u2(start + 6); attributes > 0; attributes--) {
            at += 6 + bytes.getInt(at + 2);
        }
        return at;
    }

    private byte[] wrapped(int methodCountAt, int equalsAt) throws IOException {
        Pool pool = new Pool();
        int oldName = pool.text("equals$");
        int oldMethod = pool.add(METHOD, u2(poolEnd + 2), pool.add(NAME_AND_TYPE, oldName, u2(equalsAt + 4)));
        int hookType = pool.add(NAME_AND_TYPE, pool.text("equal"), pool.text("(Ljava/lang/Object;Ljava/lang/Object;Z)Z"));
        int hook = pool.add(METHOD, pool.add(CLASS, pool.text("judge/hooks/Hooks")), hookType);
        int code = pool.text("Code");

        ByteArrayOutputStream result = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(result);
        byte[] old = bytes.array();
        out.write(old, 0, POOL_COUNT_AT);
        out.writeShort(pool.count);
        out.write(old, POOL_COUNT_AT + 2, poolEnd - POOL_COUNT_AT - 2);
        pool.added.writeTo(out);
        out.write(old, poolEnd, methodCountAt - poolEnd);
        out.writeShort(u2(methodCountAt) + 1);
        out.write(old, methodCountAt + 2, equalsAt - methodCountAt - 2);

        // The new method has the old one's flags, name and type, and one attribute of 23 bytes.
        out.write(old, equalsAt, 6);
        writeShorts(out, 1, code, 0, 23);
        // It needs 4 words of stack, 2 locals and 11 bytes of code.
        writeShorts(out, 4, 2, 0, 11);
        // `return Hooks.equal(this, other, this.equals$(other));`
        out.write(new byte[] {0x2a, 0x2b, 0x2a, 0x2b, (byte) 0xb7});
        out.writeShort(oldMethod);
        out.write(0xb8);
        out.writeShort(hook);
        out.write(0xac);
        // It has no handlers and no attributes.
        writeShorts(out, 0, 0);

        writeShorts(out, PRIVATE_SYNTHETIC, oldName);
        out.write(old, equalsAt + 4, old.length - equalsAt - 4);
        return result.toByteArray();
    }

    private static void writeShorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }

    /** Constants to follow the file's own. */
    private final class Pool {
        final ByteArrayOutputStream added = new ByteArrayOutputStream();
        final DataOutputStream out = new DataOutputStream(added);
        int count = constants.length;

        int text(String value) throws IOException {
            out.write(UTF8);
            out.writeUTF(value);
            return count++;
        }

        int add(int tag, int... indices) throws IOException {
            out.write(tag);
            writeShorts(out, indices);
            return count++;
        }
    }
}
