package crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.*;

/** As much of a STOMP 1.1 client as the crash test and the soak need: text bodies, and headers that need no escapes. */
public class Stomp implements AutoCloseable {
    public record Frame(String command, Map<String, String> headers, String body) {}

    static final int ANSWER_MS = 60_000;

    final Socket socket;
    final InputStream input;
    /** Those that arrived while a receipt was awaited. */
    final Deque<Frame> messages = new ArrayDeque<>();

    /** Headers are given as "name:value", here and below. */
    public Stomp(String url, String... headers) throws IOException {
        socket = new Socket(URI.create(url).getHost(), URI.create(url).getPort());
        try {
            socket.setTcpNoDelay(true);
            input = new BufferedInputStream(socket.getInputStream());
            write("CONNECT\naccept-version:1.1", "", headers);
            await("CONNECTED");
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Sends a frame and waits for its receipt. */
    public void request(String command, String body, String... headers) throws IOException {
        write(command + "\nreceipt:1", body, headers);
        await("RECEIPT");
    }

    public void write(String command, String body, String... headers) throws IOException {
        StringBuilder frame = new StringBuilder(command).append('\n');
        for (String header : headers) frame.append(header).append('\n');
        socket.getOutputStream().write((frame + "\n" + body + "\0").getBytes(UTF_8));
    }

    /** The next message, or null if none comes in time. */
    public Frame receive(int timeoutMs) throws IOException {
        return messages.isEmpty() ? read(timeoutMs) : messages.poll();
    }

    /** The headers with which ACK and NACK name this message, followed by any others. */
    public static String[] naming(Frame message, String... others) {
        List<String> headers = new ArrayList<>(List.of(others));
        for (String name : List.of("subscription", "message-id")) headers.add(name + ":" + message.headers.get(name));
        return headers.toArray(String[]::new);
    }

    /** Closes the socket without a DISCONNECT, as a client that crashes does. */
    @Override
    public void close() throws IOException {
        socket.close();
    }

    void await(String command) throws IOException {
        for (Frame frame; (frame = read(ANSWER_MS)) != null; messages.add(frame)) {
            if (frame.command.equals(command)) return;
        }
        throw new IOException("No " + command + " came");
    }

    Frame read(int timeoutMs) throws IOException {
        socket.setSoTimeout(timeoutMs);
        int first;
        try {
            do first = input.read(); while (first == '\n');
        } catch (SocketTimeoutException silence) {
            return null;
        }
        socket.setSoTimeout(ANSWER_MS);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int next = first; next != 0; next = input.read()) {
            if (next < 0) throw new EOFException();
            bytes.write(next);
        }
        String[] headAndBody = bytes.toString(UTF_8).split("\n\n", 2);
        List<String> lines = headAndBody[0].lines().toList();
        if (lines.get(0).equals("ERROR")) throw new IOException(headAndBody[0]);
        Map<String, String> headers = new HashMap<>();
        for (String line : lines.subList(1, lines.size())) {
            String[] nameAndValue = line.split(":", 2);
            headers.putIfAbsent(nameAndValue[0], nameAndValue[1]);
        }
        return new Frame(lines.get(0), headers, headAndBody[1]);
    }
}
