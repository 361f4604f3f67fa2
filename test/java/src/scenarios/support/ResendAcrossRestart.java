package scenarios.support;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static scenarios.support.Checks.*;

import jakarta.jms.*;
import java.util.List;
import java.util.concurrent.Future;

/**
 * A failover client whose send is stored but never confirmed. It prints "stored"; the caller then restarts the broker,
 * the client sends the message again, and the queue must hold it once.
 */
public final class ResendAcrossRestart {
    public static void main(String[] args) throws Exception {
        try (Relay relay = new Relay()) {
            Connection connection = Clients.factory(relay.failoverUrl()).createConnection();
            Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
            Queue queue = session.createQueue(args[0]);
            MessageProducer producer = session.createProducer(queue);
            producer.send(session.createTextMessage("m0"));
            relay.loseReplies();
            Future<?> unconfirmed = inBackground(() -> {
                producer.send(session.createTextMessage("m1"));
                return null;
            });
            try (Run t = new Run(args[0])) {
                eventually("message stored", () -> t.browse(queue).equals(List.of("m0", "m1")));
                // A confirmed send after it means that it is on disk too.
                t.send(t.queue("marker"), "marker");
            }
            System.out.println("stored");
            unconfirmed.get();
            producer.send(session.createTextMessage("m2"));
            try (Run t = new Run(args[0])) {
                t.expectLeft(queue, "m0", "m1", "m2");
            }
            connection.close();
            System.out.println("each arrived once");
        }
    }
}
