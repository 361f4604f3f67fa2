package files;

import jakarta.jms.*;
import jakarta.jms.Queue;
import java.io.Serializable;
import java.util.*;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQObjectMessage;

/**
 * Answers commands on standard input. "send QUEUE" sends every kind of body, header and property. "take QUEUE" receives
 * a queue's messages and describes all that JMS shows of them, separated by tabs.
 */
public class EveryKind {
    static final String AWKWARD = " \0 ${uuid} $${x} {{y}} 'O\"Brien' #: \\ \u00e9\u8ba2\r---\r\n...\n\u2028\t\n\n";

    public static void main(String[] args) throws Exception {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(args[0]);
        try (Connection plain = factory.createConnection()) {
            factory.setUseCompression(true);
            try (Connection compressing = factory.createConnection()) {
                plain.start();
                Session session = plain.createSession(false, Session.AUTO_ACKNOWLEDGE);
                for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
                    String command = input.next();
                    Queue queue = session.createQueue(input.next());
                    if (command.equals("take")) {
                        System.out.println(take(session, queue));
                    } else {
                        int count = send(session, queue);
                        System.out.println(count + send(compressing.createSession(false, Session.AUTO_ACKNOWLEDGE), queue));
                    }
                }
            }
        }
    }

    static int send(Session session, Queue queue) throws JMSException {
        List<Object> values = List.of(true, Byte.MIN_VALUE, Short.MAX_VALUE, 7, 7L, Long.MAX_VALUE - 1, 0.1f, Float.NaN,
                Float.MIN_VALUE, 7.0, -0.0, 1e300, Double.NEGATIVE_INFINITY, "007", "no", "", "x", "null", "${now} \r");
        List<Object> bodyValues = new ArrayList<>(values);
        bodyValues.addAll(Arrays.asList('\n', '\u00e9', new byte[] {0, -1}, new byte[0], null));

        List<Message> messages = new ArrayList<>(List.of(session.createMessage(), session.createTextMessage(),
                session.createBytesMessage(), session.createMapMessage(), session.createStreamMessage(),
                session.createObjectMessage(), session.createObjectMessage((Serializable) List.of(1, "a"))));
        for (String text : List.of("", "two\nlines\n", AWKWARD + "\ud83d\ude00\ud800", "long ".repeat(50_000))) {
            messages.add(session.createTextMessage(text));
        }
        byte[] noise = new byte[5000];
        new Random(1).nextBytes(noise);
        for (byte[] content : List.of(noise, new byte[] {0}, "{\"a\": \"${b}\"}\r\n".getBytes())) {
            BytesMessage bytes = session.createBytesMessage();
            bytes.writeBytes(content);
            messages.add(bytes);
        }
        MapMessage map = session.createMapMessage();
        StreamMessage stream = session.createStreamMessage();
        for (int i = 0; i < bodyValues.size(); i++) {
            map.setObject(i + ": key", bodyValues.get(i));
            stream.writeObject(bodyValues.get(i));
        }
        map.setObject("nested", Map.of("list", List.of(1L, Map.of())));
        messages.addAll(List.of(map, stream));

        MessageProducer producer = session.createProducer(queue);
        for (int n = 0; n < messages.size(); n++) {
            Message message = messages.get(n);
            if (n % 2 == 1) {
                for (int i = 0; i < values.size(); i++) message.setObjectProperty("JMS_vendor_" + i, values.get(i));
                message.setJMSCorrelationID(n % 4 == 1 ? "007" : AWKWARD);
                message.setJMSType("no");
                message.setJMSReplyTo(session.createTopic("a:b"));
                message.setStringProperty("JMSXGroupID", "true");
                message.setIntProperty("JMSXGroupSeq", n);
            }
            producer.setDisableMessageTimestamp(n == 4);
            producer.send(message, n % 3 == 0 ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT, n % 10, n % 5 == 0 ? 3_600_000 : 0);
        }
        // Non-persistent sends do not wait for the broker, but this does.
        session.createProducer(queue);
        return messages.size();
    }

    static String take(Session session, Queue queue) throws JMSException {
        List<String> described = new ArrayList<>();
        int count;
        try (QueueBrowser browser = session.createBrowser(queue)) {
            count = Collections.list((Enumeration<?>) browser.getEnumeration()).size();
        }
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            while (described.size() < count) described.add(describe(consumer.receive(60_000)));
        }
        return String.join("\t", described);
    }

    static String describe(Message message) throws JMSException {
        Map<String, Object> properties = new TreeMap<>();
        for (Object name : Collections.list((Enumeration<?>) message.getPropertyNames())) {
            properties.put((String) name, message.getObjectProperty((String) name));
        }
        return show(Arrays.asList(message.getClass().getSimpleName(), message.getJMSDeliveryMode(), message.getJMSPriority(),
                message.getJMSTimestamp(), message.getJMSExpiration(), message.getJMSCorrelationID(), message.getJMSType(),
                message.getJMSReplyTo(), message.getJMSRedelivered(), properties, bodyOf(message)));
    }

    static Object bodyOf(Message message) throws JMSException {
        if (message instanceof TextMessage text) return text.getText();
        if (message instanceof ActiveMQObjectMessage object) {
            object.setTrustAllPackages(true);
            return object.getObject();
        }
        if (message instanceof BytesMessage bytes) {
            byte[] content = new byte[(int) bytes.getBodyLength()];
            bytes.readBytes(content);
            return content;
        }
        if (message instanceof MapMessage map) {
            Map<String, Object> entries = new TreeMap<>();
            for (Object name : Collections.list((Enumeration<?>) map.getMapNames())) entries.put((String) name, map.getObject((String) name));
            return entries;
        }
        List<Object> values = new ArrayList<>();
        try {
            while (message instanceof StreamMessage stream) values.add(stream.readObject());
        } catch (MessageEOFException end) {
            // JMS has no other way to tell a stream's end.
        }
        return values;
    }

    /** With the class of each value, in printable ASCII. */
    static String show(Object value) {
        if (value == null) return "null";
        if (value instanceof byte[] bytes) return "bytes:" + HexFormat.of().formatHex(bytes);
        if (value instanceof Collection<?> items) return items.stream().map(EveryKind::show).toList().toString();
        if (value instanceof Map<?, ?> map) return show(map.entrySet());
        if (value instanceof Map.Entry<?, ?> entry) return entry.getKey() + "=" + show(entry.getValue());
        StringBuilder text = new StringBuilder(value.getClass().getSimpleName() + ":");
        for (char c : value.toString().toCharArray()) text.append(c >= ' ' && c <= '~' ? "" + c : "<" + (int) c + ">");
        return text.toString();
    }
}
