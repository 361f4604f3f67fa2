package servers;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Writes the entries ca, server and client of one key store beside it, each as PEM, PKCS#12 and JKS. */
public class SplitKeyStore {
    public static void main(String[] args) throws Exception {
        Path file = Path.of(args[0]);
        char[] password = args[1].toCharArray();
        KeyStore all = KeyStore.getInstance(file.toFile(), password);
        for (String alias : List.of("ca", "server", "client")) {
            boolean withKey = !alias.equals("ca");
            writePem(file.resolveSibling(alias + ".pem"), "CERTIFICATE", all.getCertificate(alias).getEncoded());
            if (withKey) {
                writePem(file.resolveSibling(alias + "-key.pem"), "PRIVATE KEY",
                        all.getKey(alias, password).getEncoded());
            }
            for (var format : Map.of("PKCS12", ".p12", "JKS", ".jks").entrySet()) {
                KeyStore store = KeyStore.getInstance(format.getKey());
                store.load(null, null);
                if (withKey) store.setKeyEntry(alias, all.getKey(alias, password), password,
                        all.getCertificateChain(alias));
                else store.setCertificateEntry(alias, all.getCertificate(alias));
                try (OutputStream out = Files.newOutputStream(file.resolveSibling(alias + format.getValue()))) {
                    store.store(out, password);
                }
            }
        }
    }

    private static void writePem(Path file, String label, byte[] der) throws Exception {
        String base64 = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        Files.writeString(file, "-----BEGIN " + label + "-----\n" + base64 + "\n-----END " + label + "-----\n");
    }
}
