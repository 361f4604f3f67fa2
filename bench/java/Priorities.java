package bench;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;

import jakarta.jms.*;
import java.util.Random;
import java.util.Scanner;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Fills a queue with messages of 1 KiB and random priorities, or drains it. Each input line is "JOB COUNT", and is
 * answered with the milliseconds that the job took. A message that is missing or out of order ends the program.
 */
public class Priorities {
    public static void main(String[] args) throws Exception {
        for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
            String job = input.next();
            int count = input.nextInt();
            long start = System.nanoTime();
            try (Connection connection = new ActiveMQConnectionFactory(args[0]).createConnection()) {
                connection.start();
                if (job.equals("drain")) drain(connection.createSession(Session.AUTO_ACKNOWLEDGE), count);
                else fill(connection.createSession(Session.SESSION_TRANSACTED), job, count);
            }
            System.out.println((System.nanoTime() - start) / 1_000_000);
        }
    }

    static void fill(Session session, String mode, int count) throws JMSException {
        MessageProducer producer = session.createProducer(session.createQueue("load"));
        Random random = new Random(1);
        for (int n = 1; n <= count; n++) {
            Message message = Speed.message(session);
            message.setIntProperty("n", n);
            boolean persistent = mode.equals("mixed") ? random.nextBoolean() : mode.equals("persistent");
            producer.send(message, persistent ? PERSISTENT : NON_PERSISTENT, random.nextInt(10), 0);
            if (n % 1000 == 0 || n == count) session.commit();
        }
    }

    /** So many messages in a strict order are all that were sent, each once. */
    static void drain(Session session, int count) throws JMSException {
        MessageConsumer consumer = session.createConsumer(session.createQueue("load"));
        long last = -1;
        for (int received = 0; received < count; received++) {
            Message message = consumer.receive(Load.GIVE_UP_MS);
            long place = message == null ? -1 : ((9L - message.getJMSPriority()) << 32) + message.getIntProperty("n");
            if (place <= last) Speed.giveUp("after " + received + " messages, got " + message);
            last = place;
        }
    }
}
