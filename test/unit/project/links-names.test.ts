import { expect, test } from 'vitest';
import { expectMarkedPlaces, indexOf, SPRING } from './links-support.ts';

test('constants across files, by the rules of Java', () =>
  expectMarkedPlaces({
    'a/Names.java': `package a; public interface Names {
      String PREFIX = "shop."; String ORDERS = PREFIX + "orders"; int VERSION = 2;
      final class Inner { public static final String DEEP = ORDERS + '.' + "v" + VERSION; } }`,
    'b/Names.java': `package b; public class Names { public static final String ORDERS = "other", BASE = "base"; }`,
    'a/Queues.java': `package a; public enum Queues { IN("in"), OUT("out");
      private final String name; Queues(String name) { this.name = name; } public String getName() { return name; } }`,
    'a/Topics.java': `package a; @Getter @RequiredArgsConstructor enum Topics { NEWS("news"), OLD("old"); private final String id; }`,
    'Sender.java': `package c; ${SPRING} import a.*; import static a.Names.Inner.DEEP; class Sender extends b.Names {
      JmsTemplate jms;
      void send(Queues any, boolean urgent) {
        jms.convertAndSend(Names.ORDERS, x); // => sends queue shop.orders
        jms.convertAndSend(b.Names.ORDERS, x); // => sends queue other
        jms.convertAndSend(DEEP, x); // => sends queue shop.orders.v2
        jms.convertAndSend(BASE, x); // => sends queue base
        jms.convertAndSend(Queues.OUT.getName(), x); // => sends queue out
        jms.convertAndSend(Queues.OUT.name(), x); // => sends queue OUT
        jms.convertAndSend(Topics.NEWS.getId(), x); // => sends queue news
        jms.convertAndSend(any.getName(), x); // => sends queue ?
        jms.convertAndSend(String.format("%s.%d", BASE, 1), x); // => sends queue base.1
        jms.convertAndSend(urgent ? "fast" : "slow", x); // => sends queue fast; sends queue slow
        jms.convertAndSend("gr\ufffd\ufffde", x); // => sends queue ?
        jms.convertAndSend(Library.ORDERS, x); // => sends queue ?
        jms.convertAndSend("orders." + region(), x); // => sends queue ?
        jms.convertAndSend("#{literal}", x); // => sends queue #{literal}
        for (int i = 0; i < 3; i++) jms.convertAndSend("shard." + i, x); // => sends queue ?
        String name = "first";
        jms.convertAndSend(name, x); // => sends queue first
        name = "second";
        jms.convertAndSend(name, x); // => sends queue second
        name = name + ".b";
        jms.convertAndSend(name, x); // => sends queue second.b
        name += suffix();
        jms.convertAndSend(name, x); // => sends queue ?
      }
    }`,
  }));

test('settings', () =>
  expectMarkedPlaces({
    'application.yml': `
      spring.profiles.active: dev
      app: { in-queue: in, base: shop, out: "#{app.base}.out", env: "#{QUEUE:fallback}", byProfile: usual }
      shop: { orders-queue: o, nested: { name: n }, queues: { eu: e }, record: { name: r } }`,
    'application-dev.properties': 'app.byProfile=#{own-name}\nown-name=#{OWN_NAME:dev}',
    'application-eu.properties': 'app.regional=eu',
    'application-us.properties': 'app.regional=us',
    'unused.properties': 'app.missing=unused',
    'src/test/resources/application.properties': 'app.in-queue=test',
    'Props.java': `@Data @Component @ConfigurationProperties(prefix = "shop") class Props {
      private String ordersQueue, usual = "default"; private Nested nested = new Nested(); private Map<String, String> queues;
      public String getOrdersQueue() { return ordersQueue; }
      public void setOrdersQueue(String name) { ordersQueue = name; }
      @Data static class Nested { private String name; } }
      @ConfigurationProperties("shop.record") record Named(String name) {}`,
    'A.java': `${SPRING} class A {
      JmsTemplate jms; Props props; Named named; Environment env;
      @Value("#{app.out}") String out;
      final String given; String set;
      A(@Value("#{app.env}") String given) { this.given = given; }
      @Value("#{app.base}") void setSet(String value) { set = value; }
      @JmsListener(destination = "#{app.inQueue}") void a() {} // => listens queue in
      @JmsListener(destination = "#{app.byProfile}") void b() {} // => listens queue dev
      @JmsListener(destination = "#{app.regional}") void c() {} // => listens queue eu; listens queue us
      @JmsListener(destination = "#{app.missing}") void d() {} // => listens queue ?
      @JmsListener(destination = "#{app.missing:#{app.base}}.x") void e() {} // => listens queue shop.x
      @JmsListener(destination = "##{@props.ordersQueue}") void f() {} // => listens queue o
      @JmsListener(destination = "##{resolver.find('x')}") void g() {} // => listens queue ?
      void send() {
        jms.convertAndSend(out, x); // => sends queue shop.out
        jms.convertAndSend(given, x); // => sends queue fallback
        jms.convertAndSend(set, x); // => sends queue shop
        jms.convertAndSend(props.getOrdersQueue(), x); // => sends queue o
        jms.convertAndSend(props.getUsual(), x); // => sends queue default
        jms.convertAndSend(props.getNested().getName(), x); // => sends queue n
        jms.convertAndSend(props.getQueues().get("eu"), x); // => sends queue e
        jms.convertAndSend(named.name(), x); // => sends queue r
        jms.convertAndSend(env.getProperty("app.base"), x); // => sends queue shop
        jms.convertAndSend(System.getenv("app.base"), x); // => sends queue ?
      }
    }`,
    'src/test/java/T.java': `class T { @JmsListener(destination = "#{app.in-queue}") void a() {} } // => listens queue test`,
  }));

test('a module sees its own settings, and those of the modules that it is built with', () => {
  const listener = (place: string) =>
    `class A { @JmsListener(destination = "#{name}") void a() {} } // => listens queue ${place}`;
  expectMarkedPlaces({
    'one/pom.xml': '<artifactId>one</artifactId><dependency><artifactId>shared</artifactId></dependency>',
    'one/src/main/resources/application.properties': 'name=one',
    'one/src/main/java/A.java': listener('one'),
    'two/src/main/resources/application.properties': 'name=two',
    'two/src/main/java/A.java': listener('two'),
    'library/pom.xml': '<parent><artifactId>all</artifactId></parent><artifactId>shared</artifactId>',
    'library/src/main/java/A.java': listener('one'),
    'alone/src/main/java/A.java': listener('?'),
  });
});

test("a name that is passed to a method is at the method's send, with its callers", () => {
  const files = {
    'Gateway.java': 'interface Gateway { void send(String name, Object body); }',
    'Sender.java': `${SPRING} class Sender implements Gateway {
      JmsTemplate jms;
      public void send(String name, Object body) { jms.convertAndSend(name, body); } // => sends queue a; sends queue b; sends queue ?
      void both(String start, String end) { jms.convertAndSend(start + end, x); } // => sends queue a1; sends queue b2
      void unused(String name) { jms.convertAndSend(name, x); } // => sends queue ?
      void looped(String name) { looped(name); jms.convertAndSend(name, x); } // => sends queue ?
    }`,
    'User.java': `class User { Gateway gateway; Sender sender; Mail mail; void run() {
      gateway.send("a", x);
      sender.send("b", x); sender.send(request.target(), x); mail.send("c", x);
      sender.both("a", "1"); sender.both("b", "2"); } }`,
    'src/test/java/T.java': 'class T { void run(Sender sender) { sender.send("test", x); } }',
  };
  expectMarkedPlaces(files);
  expect(indexOf(files).places()[0].callers).toEqual([{ file: 'src/main/java/User.java', line: 2 }]);
});

test("a subclass gives its base class the name, and a data object's field is not guessed", () =>
  expectMarkedPlaces({
    'Base.java': `${SPRING} abstract class Base {
      protected JmsTemplate template; private final String name;
      Base(String name) { this.name = name; }
      abstract String other();
      String route(String type) { if (type.isEmpty()) return "x"; return "y"; }
      void send(Job job) {
        template.convertAndSend(name, x); // => sends queue a
        template.convertAndSend(other(), x); // => sends queue b
        template.convertAndSend(job.queue(), x); // => sends queue ?
        template.convertAndSend(route("t"), x); // => sends queue ?
      } }`,
    'Sub.java': `class Sub extends Base { Sub() { super("a"); } String other() { return "b"; }
      void more() { new Job("somewhere"); template.convertAndSend("c", x); } } // => sends queue c`,
    'Job.java': 'record Job(String queue) {}',
  }));

test('syntax that the grammar lacks or gets wrong costs no place', () =>
  expectMarkedPlaces({
    'A.java': `${SPRING} sealed interface Shape permits Box {} record Box(int side) implements Shape {}
    class A {
      Map<String, List<Map<String, int[]>>> nested = new HashMap<>(); JmsTemplate jms;
      String block = """
        jms.convertAndSend("quoted", \\""" x);
        """;
      @JmsListener(destination = "a") // => listens queue a
      ResponseEntity<List<String>> a(Object shape, String to) {
        switch (shape) {
          case Box(int side) when side >> 1 > 2 -> jms.convertAndSend("b", x); // => sends queue b
          case String text when text.isEmpty() -> { String with = "c"; jms.convertAndSend(with, x); } // => sends queue c
          case null, default -> {}
        }
        if (shape instanceof Box(var side)) jms.convertAndSend("d", x); // => sends queue d
        var name = switch (to) { case "eu", "uk" -> "e"; case "us" -> throw new Error(); default -> "f"; };
        jms.convertAndSend(name, x); // => sends queue e; sends queue f
      }
    }`,
  }));

test('a file that is being typed keeps its other places', () =>
  expectMarkedPlaces({
    'A.java': `${SPRING} class A {
      JmsTemplate jms;
      @JmsListener(destination = "a") // => listens queue a
      void a() { int x = ; if (x > { jms. }
      }
      @JmsListener(destination = "b") // => listens queue b
      void b() { jms.convertAndSend("c", x); } // => sends queue c
    }`,
    'Unclosed.java': `${SPRING} class Unclosed {
      void a() { if (x) { save();
      }
      @JmsListener(destination = "b") // => listens queue b
      void b() {}
    }`,
    'B.kt': `class B(val jms: JmsTemplate) {
      fun a() { log(1,
      }
      @JmsListener(destination = "b") // => listens queue b
      fun b() { jms.convertAndSend("c", x) } // => sends queue c
    `,
  }));

test('loops and explosions cost only themselves', () => {
  const doubling = Array.from({ length: 60 }, (_, at) => `static final String C${at + 1} = C${at} + C${at};`).join('');
  expectMarkedPlaces({
    'application.properties': 'a=#{b}\nb=#{a}#{a}',
    'A.java': `${SPRING} class A extends B { static final String X = B.Y, C0 = "x"; ${doubling} JmsTemplate jms;
      String again() { return again() + again(); }
      @JmsListener(destination = X) void a() {} // => listens queue ?
      @JmsListener(destination = C60) void b() {} // => listens queue ?
      @JmsListener(destination = "#{a}") void c() {} // => listens queue ?
      void d() { jms.convertAndSend(again(), x); } // => sends queue ?
      @JmsListener(destination = "fine") void e() {} // => listens queue fine
    }`,
    'B.java': 'class B extends A { static final String Y = A.X + "."; }',
    'C.kt': `class C { val a = b; val b = a; fun f() = g(); fun g() = f(); fun h() { a.convertAndSend("a", x); f().send(x) } } // jms`,
  });
});
