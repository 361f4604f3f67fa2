package corpus;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/**
 * Runs correct programs side by side, each against a broker of its own. A program is a public method of a subclass of
 * Client. Prints "programs" and their names, and reads a line with a broker URL for each. Prints "idle" once all have
 * done their work, and closes their connections when standard input ends.
 */
public class Corpus {
    public static void main(String[] args) throws Exception {
        List<Method> programs = Stream.of(PlainJms.class, Spring.class, Camel.class)
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .filter(method -> !method.isAnnotationPresent(Only.class)
                        || method.getAnnotation(Only.class).value().equals(Client.CLIENT))
                .toList();
        System.out.println("programs " + String.join(" ", programs.stream().map(Corpus::nameOf).toList()));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        String[] urls = input.readLine().split(" ");

        var threads = Executors.newCachedThreadPool();
        List<Client> clients = new ArrayList<>();
        List<Future<?>> runs = new ArrayList<>();
        for (Method program : programs) {
            Client client = (Client) program.getDeclaringClass().getDeclaredConstructor().newInstance();
            client.url = urls[clients.size()];
            clients.add(client);
            runs.add(threads.submit(() -> program.invoke(client)));
        }
        for (int i = 0; i < runs.size(); i++) {
            try {
                runs.get(i).get();
            } catch (Exception failure) {
                new AssertionError(nameOf(programs.get(i)) + " failed", failure.getCause().getCause()).printStackTrace();
                System.exit(1);
            }
        }
        System.out.println("idle");

        input.readLine();
        for (Future<?> closing : clients.stream().map(client -> threads.submit(client::close)).toList()) closing.get();
        System.exit(0);
    }

    private static String nameOf(Method program) {
        return program.getDeclaringClass().getSimpleName() + "." + program.getName();
    }
}
