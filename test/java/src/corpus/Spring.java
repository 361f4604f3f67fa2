package corpus;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.function.Consumer;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.transaction.support.TransactionTemplate;

/** Correct programs on Spring's JmsTemplate and listener container. */
class Spring extends Client {
    private static final jakarta.jms.Queue ORDERS = queue("orders");

    private ConnectionFactory caching() {
        CachingConnectionFactory caching = new CachingConnectionFactory(factory());
        caching.setSessionCacheSize(5);
        closeAtEnd(caching::destroy);
        return caching;
    }

    private ConnectionFactory pool() {
        JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
        pool.setConnectionFactory(factory());
        pool.setMaxConnections(4);
        closeAtEnd(pool::stop);
        return pool;
    }

    private DefaultMessageListenerContainer container(
            ConnectionFactory factory, String name, Consumer<DefaultMessageListenerContainer> set, Handler handler) {
        DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
        container.setConnectionFactory(factory);
        container.setDestinationName(name);
        container.setMessageListener(counting(handler));
        container.setErrorHandler(failure -> {});
        set.accept(container);
        container.afterPropertiesSet();
        container.start();
        closeAtEnd(container::destroy);
        return container;
    }

    private static void transacted(DefaultMessageListenerContainer container) {
        container.setSessionTransacted(true);
    }

    /** The container then opens a session and a consumer for each poll, and a connection unless the factory keeps one. */
    private static void managed(DefaultMessageListenerContainer container) {
        container.setSessionTransacted(true);
        container.setTransactionManager(new JmsTransactionManager(container.getConnectionFactory()));
    }

    /** Turns orders into invoices. The first order fails once, after its invoice is sent. */
    private void invoiceOrders(ConnectionFactory factory, Consumer<DefaultMessageListenerContainer> set) throws Exception {
        JmsTemplate jms = new JmsTemplate(factory);
        container(factory, "invoices", set, message -> {});
        container(factory, "orders", set, message -> {
            jms.convertAndSend("invoices", "invoice " + number(message));
            failOnce(message);
        });
        awaitHandled(2 * trickle(ORDERS, message -> {}));
    }

    public void withoutCaching() throws Exception {
        invoiceOrders(factory(), Spring::transacted);
    }

    public void withCaching() throws Exception {
        invoiceOrders(caching(), Spring::transacted);
    }

    public void withAPool() throws Exception {
        invoiceOrders(pool(), Spring::transacted);
    }

    public void transactionManagerWithoutCaching() throws Exception {
        invoiceOrders(factory(), Spring::managed);
    }

    public void transactionManagerWithCaching() throws Exception {
        invoiceOrders(caching(), Spring::managed);
    }

    public void transactionManagerWithAPool() throws Exception {
        invoiceOrders(pool(), Spring::managed);
    }

    public void transactionManagerOnABacklog() throws Exception {
        send(ORDERS, 20);
        container(factory(), "orders", container -> {
            managed(container);
            container.setConcurrency("3-3");
        }, message -> {
            failOnce(message);
            Thread.sleep(SLOW_MS / 20);
        });
        awaitHandled(20);
    }

    public void transactionTemplateThatRollsBackOnce() throws Exception {
        ConnectionFactory factory = factory();
        container(factory, "orders", container -> {}, message -> {});
        JmsTemplate jms = new JmsTemplate(factory);
        for (boolean fails : new boolean[] {true, false}) {
            new TransactionTemplate(new JmsTransactionManager(factory)).executeWithoutResult(status -> {
                jms.convertAndSend("orders", "tea");
                if (fails) status.setRollbackOnly();
            });
            Thread.sleep(1_000);
        }
        awaitHandled(1);
    }

    public void concurrencyThatGrows() throws Exception {
        container(factory(), "orders", container -> container.setConcurrency("1-4"), message -> Thread.sleep(100));
        awaitHandled(trickle(ORDERS, message -> {}));
    }

    public void slowListener() throws Exception {
        container(factory(), "orders", container -> {}, Client::slowOnFirst);
        send(ORDERS, 3);
        awaitHandled(3);
    }

    public void slowTransactedListener() throws Exception {
        container(factory(), "orders", Spring::transacted, Client::slowOnFirst);
        send(ORDERS, 3);
        awaitHandled(3);
    }

    public void slowClientAcknowledgeListener() throws Exception {
        container(factory(), "orders", container -> container.setSessionAcknowledgeMode(Session.CLIENT_ACKNOWLEDGE),
                Client::slowOnFirst);
        send(ORDERS, 3);
        awaitHandled(3);
    }

    /** Both are meant to get every message. */
    public void twoListenersOnOneTopic() throws Exception {
        for (int i = 0; i < 2; i++) {
            var container = container(factory(), "prices", each -> each.setPubSubDomain(true), message -> {});
            while (!container.isRegisteredWithDestination()) Thread.sleep(50);
        }
        awaitHandled(2 * trickle(topic("prices"), message -> {}));
    }

    private void poll(ConnectionFactory factory) throws Exception {
        send(ORDERS, 12);
        JmsTemplate jms = new JmsTemplate(factory);
        jms.setReceiveTimeout(TIMEOUT_MS);
        for (int i = 0; i < 12; i++) {
            check(jms.receive("orders") != null, "No message came");
            Thread.sleep(SLOW_MS / 12);
        }
    }

    public void pollingWithoutCaching() throws Exception {
        poll(factory());
    }

    public void pollingWithCaching() throws Exception {
        poll(caching());
    }

    public void pollingWithAPool() throws Exception {
        poll(pool());
    }

    public void requestAndReply() throws Exception {
        ConnectionFactory factory = pool();
        JmsTemplate jms = new JmsTemplate(factory);
        jms.setReceiveTimeout(TIMEOUT_MS);
        container(factory, "stock", Spring::transacted, request -> {
            slowOnFirst(request);
            jms.convertAndSend(request.getJMSReplyTo(), "in stock");
        });
        for (int i = 0; i < 4; i++) {
            int number = i;
            Message reply = jms.sendAndReceive("stock", session -> {
                Message request = session.createTextMessage("tea");
                request.setIntProperty("number", number);
                return request;
            });
            check(reply != null, "No reply came");
        }
    }

    /** A request cannot be part of the listener's transaction, so it is rightly repeated after a rollback. */
    public void requestFromAListenerThatFailsOnce() throws Exception {
        ConnectionFactory factory = pool();
        JmsTemplate jms = new JmsTemplate(factory);
        jms.setReceiveTimeout(TIMEOUT_MS);
        container(factory, "stock", Spring::transacted, request -> jms.convertAndSend(request.getJMSReplyTo(), "in stock"));
        container(factory, "orders", Spring::transacted, order -> {
            jms.sendAndReceive("stock", session -> session.createTextMessage("tea"));
            failOnce(order);
        });
        send(ORDERS, 1);
        awaitHandled(2 + 1);
    }

    /** Equal messages leave outside the transaction, but one for each order, and only after the step that can fail. */
    public void sendOutsideTheTransactionAsTheLastStep() throws Exception {
        JmsTemplate jms = new JmsTemplate(factory());
        container(factory(), "shipping", container -> {}, message -> {});
        container(factory(), "orders", Spring::transacted, order -> {
            failOnce(order);
            jms.convertAndSend("shipping", "tea");
        });
        send(ORDERS, 4);
        awaitHandled(8);
    }

    public void everyMessageFailsOnce() throws Exception {
        container(factory(), "orders", Spring::transacted, message -> {
            if (!message.getJMSRedelivered()) throw new IllegalStateException("A passing failure");
        });
        send(ORDERS, 13);
        awaitHandled(13);
    }

    public void pollingBesideAListenerThatKeepsUp() throws Exception {
        container(factory(), "orders", container -> {}, message -> Thread.sleep(50));
        JmsTemplate jms = new JmsTemplate(factory());
        jms.setReceiveTimeout(100);
        for (int i = 0; i < 12; i++) {
            send(ORDERS, 4);
            if (jms.receive("orders") != null) handled.release();
            Thread.sleep(SLOW_MS / 13);
        }
        awaitHandled(48);
    }

    public void shutdownWithABacklog() throws Exception {
        send(ORDERS, 50);
        var container = container(factory(), "orders", Spring::transacted, message -> Thread.sleep(300));
        awaitHandled(5);
        container.destroy();
    }
}
