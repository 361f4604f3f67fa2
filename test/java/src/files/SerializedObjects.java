package files;

import java.io.*;
import java.lang.reflect.*;
import java.math.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;

/** Prints sample objects, one a line: a name, the serialized bytes in base64, and what toString gives. */
public class SerializedObjects {
    enum Status { NEW, PAID { } }

    record Line(String sku, int count) implements Serializable {}

    static class Entity implements Serializable {
        long id = Long.MAX_VALUE;
    }

    static class Order extends Entity {
        boolean gift = true;
        char grade = 'é';
        float weight = 0.1f;
        String customer = "O'Brien \0 😀";
        String note = null;
        transient String secret = "unwritten";
        Status status = Status.PAID;
        List<Line> lines = new ArrayList<>(List.of(new Line("a", 2)));
        int[][] grid = {{1, 2}};
        byte[] raw = {0, -1};
        Class<?> kind = String[].class;
        Order self = this;
    }

    static class Tagged extends HashMap<String, Integer> {
        String tag = "t";
    }

    public static class External implements Externalizable {
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeShort(258);
            out.writeObject("inside");
        }

        public void readExternal(ObjectInput in) {}
    }

    static class Handler implements InvocationHandler, Serializable {
        public Object invoke(Object proxy, Method method, Object[] args) {
            return "";
        }
    }

    public static void main(String[] args) throws IOException {
        print("order", new Order());
        print("external", new External());
        print("exception", new IllegalStateException("broken", new IOException("disk")));
        print("proxy", Proxy.newProxyInstance(Handler.class.getClassLoader(), new Class<?>[] {Runnable.class}, new Handler()));
        Tagged tagged = new Tagged();
        tagged.put("a", 1);
        print("tagged", tagged);
        print("objectKeys", new HashMap<>(Map.of(new Line("a", 2), 1)));
        print("longArray", new double[100_000]);
        print("longString", "x".repeat(70_000));
        print("date", new Date(1_700_000_000_123L));
        print("duration", Duration.ofMillis(-1500));
        print("timestamp", java.sql.Timestamp.from(Instant.parse("2024-02-29T10:15:30.123456789Z")));

        Object[] doubling = {};
        for (int i = 0; i < 45; i++) doubling = new Object[] {doubling, doubling};
        print("doubling", doubling);
        Object[] deep = {};
        for (int i = 0; i < 600; i++) deep = new Object[] {deep};
        print("deep", deep);

        LocalDateTime moment = LocalDateTime.of(2024, 2, 29, 10, 15, 30, 120_000_000);
        for (Object value : List.of("text", true, 'c', (byte) -1, (short) 2, 3, Long.MIN_VALUE, 0.1f, 2.5, Status.NEW,
                new BigDecimal("-0.050"), new BigDecimal("12345678901234567890.12"), new BigDecimal("1E+3"), BigDecimal.ZERO,
                new BigInteger("-98765432109876543210"), UUID.fromString("f47ac10b-58cc-4372-a567-0e02b2c3d479"),
                java.net.URI.create("urn:a"), Currency.getInstance("EUR"), moment, moment.toLocalDate(), LocalTime.of(0, 0),
                LocalTime.of(9, 5), LocalTime.of(9, 5, 7), moment.toInstant(ZoneOffset.UTC), Instant.EPOCH,
                moment.atZone(ZoneId.of("Europe/Paris")), moment.atZone(ZoneOffset.UTC),
                moment.atOffset(ZoneOffset.of("-03:30")), ZoneOffset.of("+01:02:03"), YearMonth.of(2024, 2), Period.of(1, 2, 3))) {
            print("value", value);
        }

        List<String> list = List.of("a", "b");
        for (Object value : List.of(list, Set.of("a"), new ArrayList<>(list), new LinkedList<>(list), new Vector<>(list),
                new ArrayDeque<>(list), new LinkedHashSet<>(list), new TreeSet<>(list), new CopyOnWriteArrayList<>(list),
                Arrays.asList("a", "b"), Collections.unmodifiableList(new ArrayList<>(list)), Collections.emptyList(),
                Collections.singletonList("a"), EnumSet.allOf(Status.class), list.stream().toList())) {
            print("list", value);
        }

        Map<String, Integer> map = Map.of("a", 1);
        for (Object value : List.of(map, new HashMap<>(map), new LinkedHashMap<>(map), new TreeMap<>(map), new Hashtable<>(map),
                new ConcurrentHashMap<>(map), Collections.singletonMap("a", 1), Collections.synchronizedMap(new HashMap<>(map)),
                new EnumMap<>(Map.of(Status.NEW, 1)))) {
            print("map", value);
        }
    }

    static void print(String name, Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        System.out.println(name + "\t" + Base64.getEncoder().encodeToString(bytes.toByteArray()) + "\t" + value);
    }
}
