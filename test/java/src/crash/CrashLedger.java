package crash;

import jakarta.jms.ConnectionFactory;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory;

/**
 * Keeps a broker busy while somebody kills it, and writes down what was confirmed. OpenWire, Core and STOMP clients work on
 * the same destinations, so each also receives what the others have sent. It answers two input lines:
 *
 * <ul>
 *   <li>"progress N", once every worker has had something confirmed again, and all together have then taken N steps at
 *       full speed;
 *   <li>"audit", after it has emptied the broker and compared what was there with the ledger. The answer starts with
 *       "WRONG" if anything differs. The next "progress" starts a new ledger, so a long run needs no more memory.
 * </ul>
 */
public class CrashLedger {
    static final String PLAIN = "/queue/plain";
    static final String REPEATED = "/queue/repeated";
    static final String IN = "/queue/in";
    static final String OUT = "/queue/out";
    static final String REPLIES = "/queue/replies";
    static final String ANSWERED = "/queue/answered";
    static final String COPIES = "/topic/copies";
    static final String SEEN = "/queue/seen";
    static final int BATCH = 5;
    /** How many replies a worker sends before it asks for the first, so that most have been through a kill by then. */
    static final int REPLY_LAG = 20;
    static final int GIVE_UP_MS = 30_000;
    /** The end mark passes it too. */
    static final String LOW_PRIORITY = "JMSPriority < 5";

    static final AtomicInteger numbers = new AtomicInteger();
    static final Set<String> problems = ConcurrentHashMap.newKeySet();
    static final Map<String, Client.Factory> protocols = new TreeMap<>();
    static Client.Factory failover;

    /** For each destination, the messages whose sending was confirmed. */
    final Map<String, Set<String>> confirmed = new ConcurrentHashMap<>();
    final List<Worker> workers = new ArrayList<>();
    final int firstNumber = numbers.get() + 1;
    volatile boolean running = true;
    volatile boolean awaitingProgress;

    public static void main(String[] args) throws Exception {
        // With the usual prefetch, most of each broker's short life would go to filling the consumers' buffers.
        protocols.put("openwire", jms(new ActiveMQConnectionFactory(args[0] + "?jms.prefetchPolicy.all=100")));
        // A kill during the handshake leaves Artemis's client waiting for its call timeout.
        protocols.put("core", jms(new ActiveMQJMSConnectionFactory(args[0] + "?consumerWindowSize=100000&callTimeout=5000")));
        protocols.put("stomp", (transacted, clientId) -> new Client.OverStomp(args[1], transacted, clientId));
        failover = jms(new ActiveMQConnectionFactory("failover:(" + args[0] + ")?initialReconnectDelay=10&maxReconnectDelay=20"));
        for (String protocol : protocols.keySet()) subscribe(protocol, "all-" + protocol, null).close();
        subscribe("openwire", "low", LOW_PRIORITY).close();
        subscribe("openwire", "online", null).close();

        CrashLedger ledger = null;
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
            if (ledger == null) ledger = new CrashLedger();
            String[] words = input.nextLine().split(" ");
            if (words[0].equals("progress")) {
                ledger.awaitProgress(Integer.parseInt(words[1]));
                answer("progress");
            } else {
                answer(ledger.audit());
                ledger = null;
            }
        }
    }

    static Client.Factory jms(ConnectionFactory factory) {
        return (transacted, clientId) -> new Client.Jms(factory, transacted, clientId);
    }

    static Client subscribe(String protocol, String name, String selector) throws Exception {
        Client client = protocols.get(protocol).connect(true, name);
        client.listen(COPIES, selector);
        return client;
    }

    static void wrong(String problem) {
        problems.add(problem);
    }

    static void answer(String ifRight) {
        String some = problems.stream().limit(20).collect(Collectors.joining("; "));
        System.out.println(problems.isEmpty() ? ifRight : "WRONG: " + some);
    }

    CrashLedger() {
        protocols.forEach((protocol, factory) -> {
            start("send-" + protocol, factory, false, this::sendSingly);
            start("batch-" + protocol, factory, true, this::sendBatches);
            start("move-" + protocol, factory, true, worker -> move(worker, IN, OUT));
            start("reply-" + protocol, factory, true, this::selectReplies);
        });
        start("failover", failover, false, this::sendSingly);
        start("repeat", protocols.get("core"), false, this::sendUntilConfirmed);
        start("online", protocols.get("openwire"), true, worker -> move(worker, COPIES, SEEN));
    }

    interface Work {
        void run(Worker worker) throws Exception;
    }

    /** Does its work again on a new connection whenever the last one has failed. */
    class Worker extends Thread {
        final Client.Factory factory;
        final boolean transacted;
        final Work work;
        /** Names that the work must remember from one connection to the next. */
        final Deque<String> waiting = new ArrayDeque<>();
        Client client;
        volatile int steps;
        volatile Exception lastFailure;

        Worker(String name, Client.Factory factory, boolean transacted, Work work) {
            super(name);
            this.factory = factory;
            this.transacted = transacted;
            this.work = work;
            setDaemon(true);
        }

        @Override
        public void run() {
            while (running) {
                try (Client connected = factory.connect(transacted, getName())) {
                    client = connected;
                    work.run(this);
                } catch (Exception brokerIsDown) {
                    lastFailure = brokerIsDown;
                    // The next "progress" ends this wait. Trying sooner would only slow the broker's start.
                    LockSupport.parkNanos(200_000_000);
                }
            }
        }

        /** Until all have connected again, the quick ones leave the processors to the others. */
        void stepDone() {
            steps++;
            if (awaitingProgress) LockSupport.parkNanos(1_000_000_000);
        }

        String newName() {
            return getName() + "_" + numbers.incrementAndGet();
        }
    }

    void start(String name, Client.Factory factory, boolean transacted, Work work) {
        Worker worker = new Worker(name, factory, transacted, work);
        workers.add(worker);
        worker.start();
    }

    void awaitProgress(int furtherSteps) throws InterruptedException {
        Map<Worker, Integer> before = new HashMap<>();
        for (Worker worker : workers) before.put(worker, worker.steps);
        setAwaitingProgress(true);
        for (Worker worker : workers) await(() -> worker.steps > before.get(worker), worker);
        setAwaitingProgress(false);
        int goal = allSteps() + furtherSteps;
        await(() -> allSteps() >= goal, workers.get(0));
    }

    void setAwaitingProgress(boolean awaiting) {
        awaitingProgress = awaiting;
        workers.forEach(LockSupport::unpark);
    }

    int allSteps() {
        return workers.stream().mapToInt(worker -> worker.steps).sum();
    }

    static void await(BooleanSupplier condition, Worker blamed) throws InterruptedException {
        long giveUp = System.currentTimeMillis() + 2 * GIVE_UP_MS;
        for (; !condition.getAsBoolean() && problems.isEmpty(); Thread.sleep(1)) {
            if (System.currentTimeMillis() > giveUp) wrong(blamed.getName() + " is stuck after " + blamed.lastFailure);
        }
    }

    Set<String> confirmed(String destination) {
        return confirmed.computeIfAbsent(destination, key -> ConcurrentHashMap.newKeySet());
    }

    void sendSingly(Worker worker) throws Exception {
        for (; running; worker.stepDone()) {
            for (String destination : List.of(PLAIN, COPIES)) {
                String name = worker.newName();
                worker.client.send(destination, name);
                confirmed(destination).add(name);
            }
        }
    }

    /** Repeats a send whose answer was lost. Its duplicate id must keep it from arriving twice. */
    void sendUntilConfirmed(Worker worker) throws Exception {
        for (; running; worker.stepDone()) {
            if (worker.waiting.isEmpty()) worker.waiting.add(worker.newName());
            worker.client.send(REPEATED, worker.waiting.peek());
            confirmed(REPEATED).add(worker.waiting.poll());
        }
    }

    /** Each batch goes to a queue and to the topic. */
    void sendBatches(Worker worker) throws Exception {
        for (; running; worker.stepDone()) {
            List<String> names = partsOf(worker.newName());
            for (String name : names) {
                worker.client.send(IN, name);
                worker.client.send(COPIES, name);
            }
            worker.client.commit();
            confirmed(IN).addAll(names);
            confirmed(COPIES).addAll(names);
        }
    }

    static List<String> partsOf(String batch) {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < BATCH; i++) names.add(batch + "." + i);
        return names;
    }

    void move(Worker worker, String from, String to) throws Exception {
        worker.client.listen(from, null);
        while (running) {
            String name = worker.client.receive(50);
            if (name == null) continue;
            forward(worker, name, to);
            worker.stepDone();
        }
    }

    void forward(Worker worker, String name, String to) throws Exception {
        if (confirmed(to).contains(name)) wrong(name + " came back after its move to " + to + " was committed");
        worker.client.send(to, name);
        worker.client.commit();
        confirmed(to).add(name);
    }

    /** Takes an earlier message by its correlation id, from among others that nobody takes. */
    void selectReplies(Worker worker) throws Exception {
        Client client = worker.client;
        for (; running; worker.stepDone()) {
            do {
                List<String> names = List.of(worker.newName(), worker.newName());
                for (String name : names) client.send(REPLIES, name);
                client.commit();
                confirmed(REPLIES).addAll(names);
                worker.waiting.add(names.get(0));
            } while (worker.waiting.size() < REPLY_LAG);

            String wanted = worker.waiting.poll();
            client.listen(REPLIES, "JMSCorrelationID = '" + wanted + "'");
            String name = client.receive(GIVE_UP_MS);
            if (wanted.equals(name)) {
                forward(worker, name, ANSWERED);
            } else {
                // A receive also returns null when the broker has gone, and then these throw.
                client.send(REPLIES, worker.newName());
                client.commit();
                wrong(worker.getName() + " selected " + wanted + " and got " + name);
            }
        }
    }

    String audit() throws Exception {
        running = false;
        for (Worker worker : workers) worker.join();

        List<String> plain = drain("core", PLAIN);
        requireConfirmed(PLAIN, plain);
        requireOrder(PLAIN, plain, true);
        List<String> repeated = drain("openwire", REPEATED);
        requireConfirmed(REPEATED, repeated);
        requireOrder(REPEATED, repeated, false);
        requireMoved(REPLIES, drain("stomp", REPLIES), ANSWERED);
        Set<String> parts = requireMoved(IN, drain("core", IN), OUT);
        for (String name : parts) {
            if (!parts.containsAll(partsOf(name.split("\\.")[0]))) wrong(name + " is there without the rest of its batch");
        }

        // Whether or not it was confirmed, a publication is in every subscription that selects it, or in none.
        sendEnd(COPIES);
        Set<String> copies = requireMoved(COPIES, readToEnd(subscribe("openwire", "online", null), "online"), SEEN);
        requireSame("the topic's batches", parts, copies.stream().filter(name -> name.contains(".")).toList());
        for (String protocol : protocols.keySet()) {
            String name = "all-" + protocol;
            List<String> found = readToEnd(subscribe(protocol, name, null), name);
            requireSame(name, copies, found);
            requireOrder(name, found, protocol.equals("core"));
        }
        List<String> low = copies.stream().filter(name -> Client.priorityOf(name) < 5).toList();
        requireSame("low", low, readToEnd(subscribe("openwire", "low", LOW_PRIORITY), "low"));

        return "audited " + confirmed.values().stream().mapToInt(Set::size).sum();
    }

    /** Each message is in one of the two places, and in the second if its move was confirmed. Returns all of them. */
    Set<String> requireMoved(String from, List<String> left, String to) throws Exception {
        Set<String> all = new HashSet<>(drain("openwire", to));
        requireConfirmed(to, all);
        for (String name : left) if (!all.add(name)) wrong(name + " is both in " + from + " and in " + to);
        requireConfirmed(from, all);
        return all;
    }

    void requireConfirmed(String destination, Collection<String> found) {
        if (confirmed(destination).isEmpty()) wrong("nothing was confirmed for " + destination);
        requireAll(confirmed(destination), found, " was confirmed but is not in " + destination);
    }

    static void requireSame(String where, Collection<String> expected, Collection<String> found) {
        requireAll(expected, found, " is missing from " + where);
        requireAll(found, expected, " is only in " + where);
    }

    static void requireAll(Collection<String> expected, Collection<String> found, String otherwise) {
        Set<String> present = new HashSet<>(found);
        for (String name : expected) if (!present.contains(name)) wrong(name + otherwise);
    }

    /** Each worker's messages are in sending order. For a Core consumer that holds within a priority, and higher ones come first. */
    static void requireOrder(String where, List<String> names, boolean byPriority) {
        Map<String, Double> latest = new HashMap<>();
        int priority = 9;
        for (String name : names) {
            if (byPriority && Client.priorityOf(name) != priority) {
                if (Client.priorityOf(name) > priority) wrong(name + " came after a lower priority in " + where);
                priority = Client.priorityOf(name);
                latest.clear();
            }
            Double before = latest.put(name.split("_")[0], numberOf(name));
            if (before != null && before > numberOf(name)) wrong(name + " came after a later message in " + where);
        }
    }

    /** The parts of batch 7 are 7.0, 7.1 and so on. */
    static double numberOf(String name) {
        return Double.parseDouble(name.split("_")[1]);
    }

    /** A queue browser would hide a repeated message id, so this consumes up to a mark. */
    List<String> drain(String protocol, String queue) throws Exception {
        sendEnd(queue);
        Client client = protocols.get(protocol).connect(true, "audit");
        client.listen(queue, null);
        return readToEnd(client, queue);
    }

    static void sendEnd(String destination) throws Exception {
        try (Client client = protocols.get("openwire").connect(false, "end")) {
            client.send(destination, Client.END);
        }
    }

    /** Closes the client. */
    List<String> readToEnd(Client client, String where) throws Exception {
        Set<String> names = new LinkedHashSet<>();
        try (client) {
            for (String name; !Client.END.equals(name = client.receive(GIVE_UP_MS)); ) {
                if (name == null) throw new IllegalStateException("The end mark did not come from " + where);
                if (!names.add(name)) wrong(name + " is twice in " + where);
                if (numberOf(name) < firstNumber) wrong(name + " is back in " + where + " after an earlier audit took it");
                // A STOMP consumer gets no more than its prefetch between commits.
                if (names.size() % Client.OverStomp.PREFETCH == 0) client.commit();
            }
            client.commit();
        }
        return new ArrayList<>(names);
    }
}
