package scenarios.support;

import static scenarios.support.Checks.*;

import jakarta.jms.*;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Making, sending and reading the messages that scenarios use. */
public final class Messages {
    /** Latin-1, CJK, NUL and two characters outside the Basic Multilingual Plane. */
    public static final String AWKWARD_TEXT = "caf\u00e9 \u961f\u5217 a\0b \ud83d\ude80 \ud840\udc0b";

    public static final Map<String, Object> TYPED_VALUES = Map.of(
            "aBoolean", true, "aByte", (byte) -7, "aShort", (short) -300, "anInt", Integer.MIN_VALUE,
            "aLong", Long.MAX_VALUE - 1, "aFloat", 0.1f, "aDouble", -2.5e300, "aString", "42");

    public static Message withTypedProperties(Message message) throws JMSException {
        for (var entry : TYPED_VALUES.entrySet()) message.setObjectProperty(entry.getKey(), entry.getValue());
        return message;
    }

    /** The texts "m{from}" up to but excluding "m{to}". */
    public static String[] series(int from, int to) {
        return IntStream.range(from, to).mapToObj(i -> "m" + i).toArray(String[]::new);
    }

    public static String[] repeated(String text, int times) {
        return Collections.nCopies(times, text).toArray(String[]::new);
    }

    /** Incompressible, but the same on every call. */
    public static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    public static List<Object> listOf(Enumeration<?> enumeration) {
        return new ArrayList<>(Collections.list(enumeration));
    }

    public static String text(Message message) throws JMSException {
        if (message instanceof TextMessage text) return text.getText();
        throw new AssertionError("expected a TextMessage, got " + show(message));
    }

    public static byte[] bytes(Message message) throws JMSException {
        BytesMessage source = (BytesMessage) message;
        byte[] bytes = new byte[(int) source.getBodyLength()];
        source.readBytes(bytes);
        return bytes;
    }

    public static void send(Session session, Destination destination, String... texts) throws JMSException {
        MessageProducer producer = session.createProducer(destination);
        for (String text : texts) producer.send(session.createTextMessage(text));
        producer.close();
    }

    public static List<String> browse(QueueBrowser browser) throws JMSException {
        List<String> texts = new ArrayList<>();
        for (Object message : listOf(browser.getEnumeration())) texts.add(text((Message) message));
        browser.close();
        return texts;
    }
}
