package contract;

import jakarta.jms.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * The application on the other side of a broker. Each line is tab-separated: URL, user, password, a command and a
 * queue. Each answer is one line, with a tab between messages.
 */
public class OtherSide {
    public static void main(String[] args) throws Exception {
        Map<String, Connection> connections = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split("\t");
            try {
                Connection connection = connections.get(words[0]);
                if (connection == null) {
                    connection = new ActiveMQConnectionFactory(words[0]).createConnection(words[1], words[2]);
                    connection.start();
                    connections.put(words[0], connection);
                }
                try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
                    System.out.println("ok\t" + run(session, words[3], session.createQueue(words[4])));
                }
            } catch (Exception e) {
                System.out.println(escaped("failed " + e));
            }
        }
        System.exit(0);
    }

    static String run(Session session, String command, jakarta.jms.Queue queue) throws Exception {
        switch (command) {
            case "sendEveryType" -> {
                MessageProducer producer = session.createProducer(queue);
                for (Message message : everyType(session)) producer.send(message, DeliveryMode.PERSISTENT, 7, 3_600_000);
                return "";
            }
            case "contents", "state" -> {
                List<String> lines = new ArrayList<>();
                for (Enumeration<?> all = session.createBrowser(queue).getEnumeration(); all.hasMoreElements(); ) {
                    Message message = (Message) all.nextElement();
                    String state = message.getJMSMessageID() + " delivery=" + message.getIntProperty("JMSXDeliveryCount");
                    lines.add(escaped((command.equals("state") ? state + " " : "") + contents(message)));
                }
                return String.join("\t", lines);
            }
            case "reply" -> {
                TextMessage request = (TextMessage) session.createConsumer(queue).receive(20_000);
                Message reply = session.createTextMessage(request.getText().toUpperCase());
                String correlation = request.getJMSCorrelationID();
                reply.setJMSCorrelationID(correlation != null ? correlation : request.getJMSMessageID());
                session.createProducer(request.getJMSReplyTo()).send(reply);
                return "";
            }
            default -> throw new IllegalArgumentException(command);
        }
    }

    static List<Message> everyType(Session session) throws JMSException {
        BytesMessage bytes = session.createBytesMessage();
        bytes.writeBytes(new byte[] {0, -1, 10, 0});
        MapMessage map = session.createMapMessage();
        StreamMessage stream = session.createStreamMessage();
        List<Object> values = List.of(true, (byte) -7, (short) -300, 70_000, (1L << 53) + 1, 0.1f, 2.0, " C:\\new é ");
        for (Object value : values) {
            map.setObject(value.getClass().getSimpleName(), value);
            stream.writeObject(value);
        }
        Message text = session.createTextMessage("订单\r😀");
        List<Message> messages = List.of(text, bytes, map, stream, session.createObjectMessage("object"), session.createMessage());
        for (Message message : messages) {
            for (Object value : values) message.setObjectProperty("a" + value.getClass().getSimpleName(), value);
            message.setJMSCorrelationID("O'Brien: 1");
            message.setJMSType("order");
            message.setJMSReplyTo(session.createTopic("replies"));
        }
        return messages;
    }

    /** All that a copy must keep. */
    static String contents(Message message) throws JMSException {
        Map<String, String> properties = new TreeMap<>();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            // Artemis adds its own, and the delivery count is part of a message's state.
            if (name.startsWith("_") || name.equals("JMSXDeliveryCount")) continue;
            properties.put(name, typed(message.getObjectProperty(name)));
        }
        return "%s %s mode=%d priority=%d correlation=%s type=%s replyTo=%s sent=%d expires=%d".formatted(
                body(message), properties, message.getJMSDeliveryMode(), message.getJMSPriority(),
                message.getJMSCorrelationID(), message.getJMSType(), message.getJMSReplyTo(),
                message.getJMSTimestamp(), message.getJMSExpiration());
    }

    static String body(Message message) throws JMSException {
        if (message instanceof TextMessage text) return "text " + text.getText();
        if (message instanceof ObjectMessage object) return "object " + object.getObject();
        if (message instanceof BytesMessage bytes) {
            byte[] content = new byte[(int) bytes.getBodyLength()];
            bytes.readBytes(content);
            return "bytes " + HexFormat.of().formatHex(content);
        }
        if (message instanceof MapMessage map) {
            Map<String, String> entries = new TreeMap<>();
            for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
                String name = (String) names.nextElement();
                entries.put(name, typed(map.getObject(name)));
            }
            return "map " + entries;
        }
        if (!(message instanceof StreamMessage stream)) return "none";
        List<String> values = new ArrayList<>();
        try {
            while (true) values.add(typed(stream.readObject()));
        } catch (MessageEOFException end) {
            return "stream " + values;
        }
    }

    static String typed(Object value) {
        return value.getClass().getSimpleName() + ":" + value;
    }

    static String escaped(String text) {
        return text.replace("\r", "<CR>").replace("\n", "<LF>").replace("\t", "<TAB>").replace("\0", "<NUL>");
    }
}
