package scenarios.support;

import jakarta.jms.*;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Collects what listeners are given, so that it can be asserted on like a consumer. */
public final class Inbox implements MessageListener, Checks.Source {
    private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();

    public static Inbox on(MessageConsumer... consumers) throws JMSException {
        Inbox inbox = new Inbox();
        for (MessageConsumer consumer : consumers) consumer.setMessageListener(inbox);
        return inbox;
    }

    @Override
    public void onMessage(Message message) {
        messages.add(message);
    }

    @Override
    public Message receive(long timeoutMs) throws InterruptedException {
        return messages.poll(timeoutMs, TimeUnit.MILLISECONDS);
    }
}
