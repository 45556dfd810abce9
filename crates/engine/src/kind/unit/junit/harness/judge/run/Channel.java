package judge.run;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Writes events for the judge. Each line is signed, since the submission can read what was written before. */
final class Channel {
    private final FileOutputStream out = new FileOutputStream(FileDescriptor.out);
    private final MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
    private final byte[] secret;

    Channel(String secret) throws NoSuchAlgorithmException {
        this.secret = secret.getBytes(StandardCharsets.UTF_8);
    }

    synchronized void send(String index, String event, long cpuMs, String message, String detail) {
        String fields = String.join("\t", "", index, event, Long.toString(cpuMs), message.replace('\t', ' '), detail);
        byte[] line = fields.replace('\n', '\u001f').getBytes(StandardCharsets.UTF_8);
        sha256.update(line);
        // The leading 1 keeps the zeros that follow it.
        String signature = new BigInteger(1, sha256.digest(secret)).setBit(256).toString(16).substring(1);
        String whole = "\n" + signature + new String(line, StandardCharsets.UTF_8) + "\n";
        try {
            out.write(whole.getBytes(StandardCharsets.UTF_8));
        } catch (IOException closed) {
            throw new UncheckedIOException(closed);
        }
    }
}
