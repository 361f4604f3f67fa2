package bench;

import jakarta.jms.*;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Another client of a busy broker: it keeps sending a persistent message to itself. Each input line is answered
 * with its longest round trip since the previous line, in milliseconds.
 */
public class Bystander {
    public static void main(String[] args) throws Exception {
        Connection connection = new ActiveMQConnectionFactory(args[0]).createConnection();
        connection.start();
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Queue queue = session.createQueue("bystander");
        MessageProducer producer = session.createProducer(queue);
        MessageConsumer consumer = session.createConsumer(queue);
        Speed.Action roundTrip = () -> {
            producer.send(Speed.message(session));
            consumer.receive();
        };
        Speed.repeat(1000, 1000, roundTrip);

        AtomicLong longest = new AtomicLong();
        // Held during a round trip, so that a stall under way is part of the answer.
        Object turn = new Object();
        new Thread(() -> {
            try {
                while (true) {
                    synchronized (turn) {
                        long start = System.nanoTime();
                        roundTrip.run();
                        longest.accumulateAndGet(System.nanoTime() - start, Math::max);
                    }
                    Thread.sleep(5);
                }
            } catch (Exception e) {
                Speed.giveUp(e.toString());
            }
        }).start();

        for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
            input.nextLine();
            synchronized (turn) {
                System.out.println(longest.getAndSet(0) / 1e6);
            }
        }
        Runtime.getRuntime().halt(0);
    }
}
