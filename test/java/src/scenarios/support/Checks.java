package scenarios.support;

import static scenarios.support.Messages.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Assertions on what arrives and what is refused. */
public final class Checks {
    /** How long something that must happen may take. */
    public static final long WAIT_MS = 15_000;
    /** How long to watch for something that must not happen. */
    public static final long QUIET_MS = 400;

    public interface Step<T> {
        void run(T argument) throws Exception;
    }

    public interface Action {
        void run() throws Exception;
    }

    public interface Source {
        Message receive(long timeoutMs) throws Exception;
    }

    public static Message next(Source source) throws Exception {
        Message message = source.receive(WAIT_MS);
        if (message == null) throw new AssertionError("no message arrived");
        return message;
    }

    public static Message next(MessageConsumer consumer) throws Exception {
        return next(consumer::receive);
    }

    /** The next messages must be these, in this order; more may follow. */
    public static List<Message> take(Source source, String... texts) throws Exception {
        List<Message> messages = new ArrayList<>();
        for (String expected : texts) {
            Message message = source.receive(WAIT_MS);
            String position = "message " + (messages.size() + 1) + " of " + texts.length;
            if (message == null) throw new AssertionError(position + " (" + show(expected) + ") never arrived");
            equal(position, expected, text(message));
            messages.add(message);
        }
        return messages;
    }

    public static List<Message> take(MessageConsumer consumer, String... texts) throws Exception {
        return take(consumer::receive, texts);
    }

    public static Message one(MessageConsumer consumer, String text) throws Exception {
        return take(consumer, text).get(0);
    }

    /** The next messages must be these, in this order, followed by silence. */
    public static List<Message> expect(Source source, String... texts) throws Exception {
        List<Message> messages = take(source, texts);
        Message extra = source.receive(QUIET_MS);
        if (extra != null) throw new AssertionError("unexpected message " + show(text(extra)));
        return messages;
    }

    public static List<Message> expect(MessageConsumer consumer, String... texts) throws Exception {
        return expect(consumer::receive, texts);
    }

    public static void expectInAnyOrder(Source source, String... texts) throws Exception {
        List<String> missing = new ArrayList<>(List.of(texts));
        while (!missing.isEmpty()) {
            Message message = source.receive(WAIT_MS);
            if (message == null) throw new AssertionError("never arrived: " + show(missing));
            if (!missing.remove(text(message))) throw new AssertionError("unexpected message " + show(text(message)));
        }
        expect(source);
    }

    public static void deliveryCount(int expected, List<Message> messages) throws JMSException {
        for (Message message : messages) {
            equal("JMSXDeliveryCount of " + text(message), expected, message.getIntProperty("JMSXDeliveryCount"));
            equal("JMSRedelivered of " + text(message), expected > 1, message.getJMSRedelivered());
        }
    }

    public static void equal(String what, Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError(what + ": expected " + show(expected) + ", got " + show(actual));
        }
    }

    public static void atLeast(String what, long minimum, long actual) {
        if (actual < minimum) throw new AssertionError(what + ": expected at least " + minimum + ", got " + actual);
    }

    public static void contains(String actual, String fragment) {
        if (actual == null || !actual.contains(fragment)) {
            throw new AssertionError("expected " + show(fragment) + " in " + show(actual));
        }
    }

    public static <E extends Exception> E fails(Class<E> type, Action action) {
        try {
            action.run();
        } catch (Exception e) {
            if (type.isInstance(e)) return type.cast(e);
            throw new AssertionError("expected " + type.getSimpleName() + ", got " + e);
        }
        throw new AssertionError("expected " + type.getSimpleName() + ", but nothing was thrown");
    }

    public static boolean refused(Action action) throws Exception {
        try {
            action.run();
            return false;
        } catch (JMSException e) {
            return true;
        }
    }

    public static boolean within(long timeoutMs, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMs);
        while (!condition.call()) {
            if (System.nanoTime() > deadline) return false;
            Thread.sleep(50);
        }
        return true;
    }

    public static void eventually(String what, Callable<Boolean> condition) throws Exception {
        if (!within(WAIT_MS, condition)) throw new AssertionError("timed out waiting for: " + what);
    }

    public static String show(Object value) {
        String text;
        if (value instanceof byte[] bytes) text = bytes.length + " bytes with hash " + Arrays.hashCode(bytes);
        else if (value instanceof String) text = "\"" + value + "\"";
        else if (value instanceof Number) text = value + " (" + value.getClass().getSimpleName() + ")";
        else text = String.valueOf(value);
        return text.length() > 300 ? text.substring(0, 300) + "..." : text;
    }

    public static void checkTypedProperties(Message message) throws JMSException {
        for (var entry : TYPED_VALUES.entrySet()) {
            equal(entry.getKey(), entry.getValue(), message.getObjectProperty(entry.getKey()));
        }
    }

    public static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }
}
