package bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.*;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.*;
import java.util.function.Consumer;
import javax.net.SocketFactory;
import javax.net.ssl.SSLSocketFactory;

/**
 * A small STOMP 1.2 client over TCP, TLS or WebSocket, for bodies in ASCII. It does not use the WebSocket client of
 * JDK 17, which garbles a large message when the server is slow to read.
 */
class WideStomp implements AutoCloseable {
    private static final byte MASK = 0x5a;

    /** Gets each message's `ack` header. */
    volatile Consumer<String> onMessage;
    private final Semaphore answers = new Semaphore(0);
    private final StringBuilder frame = new StringBuilder();
    private final boolean webSocket;
    private final Socket socket;
    private final DataInputStream input;
    private final DataOutputStream output;

    WideStomp(URI url) throws Exception {
        SocketFactory sockets = url.getScheme().endsWith("ssl") ? SSLSocketFactory.getDefault() : SocketFactory.getDefault();
        socket = sockets.createSocket(url.getHost(), url.getPort());
        socket.setTcpNoDelay(true);
        input = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 65_536));
        output = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        webSocket = url.getScheme().equals("ws");
        if (webSocket) {
            output.writeBytes("GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                    + "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
                    + "Sec-WebSocket-Protocol: v12.stomp\r\n\r\n");
            output.flush();
            for (int lastFour = 0; lastFour != 0x0d0a0d0a; ) lastFour = lastFour << 8 | input.readByte();
        }
        new Thread(this::readSocket).start();
        call("CONNECT\naccept-version:1.2\nhost:localhost\n", "");
    }

    /** Sends a frame, and waits for its receipt. */
    void call(String headers, String body) throws Exception {
        write(headers + "receipt:r\n\n" + body);
        if (!answers.tryAcquire(100, TimeUnit.SECONDS)) throw new TimeoutException("No answer to " + headers);
    }

    synchronized void write(String text) {
        byte[] bytes = (text + "\0").getBytes(ISO_8859_1);
        try {
            if (webSocket) {
                int lengthCode = bytes.length < 126 ? bytes.length : bytes.length < 65_536 ? 126 : 127;
                output.writeShort(0x8180 | lengthCode); // one whole text message, masked
                if (lengthCode == 126) output.writeShort(bytes.length);
                if (lengthCode == 127) output.writeLong(bytes.length);
                output.writeInt(MASK * 0x01010101);
                for (int i = 0; i < bytes.length; i++) bytes[i] ^= MASK;
            }
            output.write(bytes);
            output.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void readSocket() {
        byte[] bytes = new byte[65_536];
        try {
            while (webSocket) {
                int lengthCode = input.readShort() & 127;
                int length = lengthCode < 126 ? lengthCode : lengthCode == 126 ? input.readUnsignedShort() : (int) input.readLong();
                read(new String(input.readNBytes(length), ISO_8859_1));
            }
            for (int length; (length = input.read(bytes)) > 0; ) read(new String(bytes, 0, length, ISO_8859_1));
        } catch (IOException closed) {
            // Whoever still waits for a frame reports that.
        }
    }

    private void read(String text) {
        int start = 0;
        for (int end; (end = text.indexOf('\0', start)) >= 0; start = end + 1) {
            frame.append(text, start, end);
            String head = frame.substring(0, frame.indexOf("\n\n") + 1).stripLeading();
            frame.setLength(0);
            int ack = head.indexOf("\nack:");
            if (head.startsWith("MESSAGE")) onMessage.accept(ack < 0 ? null : head.substring(ack + 5, head.indexOf('\n', ack + 1)));
            else if (head.startsWith("ERROR")) System.err.println(head);
            else answers.release();
        }
        frame.append(text, start, text.length());
    }

    @Override
    public void close() throws Exception {
        call("DISCONNECT\n", "");
        socket.close();
    }
}
