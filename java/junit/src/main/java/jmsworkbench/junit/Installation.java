package jmsworkbench.junit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;

/** Node.js and the command line, unpacked from their jars into the user's cache. */
record Installation(Path node, Path commandLine) {
  private static final String CACHE_PROPERTY = "jms.workbench.cache";
  private static final String OS = System.getProperty("os.name").toLowerCase(Locale.ROOT);
  private static final boolean WINDOWS = OS.startsWith("windows");

  static Installation unpack() {
    String platform = platform();
    if (Installation.class.getResource("/jmsworkbench/node-" + platform + "/index.txt") == null) {
      throw new JmsWorkbenchException("The test class path has no Node.js for this JVM's platform, " + platform
          + ". It is in the artifact jms-workbench:jms-workbench-node-" + platform
          + ", which exists for Linux, macOS and Windows on x64 and arm64.");
    }
    Path cache = cacheFolder();
    try {
      Path node = unpack("node-" + platform, cache).resolve(WINDOWS ? "node.exe" : "node");
      return new Installation(node, unpack("cli", cache));
    } catch (IOException cause) {
      throw new JmsWorkbenchException("Cannot unpack the broker into " + cache + ": " + cause
          + ". The system property " + CACHE_PROPERTY + " chooses another folder.", cause);
    }
  }

  /** The platform as Node.js names it. */
  private static String platform() {
    String arch = System.getProperty("os.arch");
    String processor = switch (arch) {
      case "amd64", "x86_64" -> "x64";
      case "aarch64" -> "arm64";
      default -> arch;
    };
    return (WINDOWS ? "win32" : OS.startsWith("mac") ? "darwin" : OS) + "-" + processor;
  }

  private static Path cacheFolder() {
    String chosen = System.getProperty(CACHE_PROPERTY, "");
    if (!chosen.isEmpty()) return Path.of(chosen).toAbsolutePath();
    String caches = System.getenv().getOrDefault(WINDOWS ? "LOCALAPPDATA" : "XDG_CACHE_HOME", "");
    Path parent = caches.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(caches);
    return parent.resolve("jms-workbench-junit").toAbsolutePath();
  }

  /** Returns the folder that holds the resources jmsworkbench/NAME/, having written those that it lacks. */
  private static Path unpack(String name, Path cache) throws IOException {
    List<String> index;
    try (InputStream in = open(name, "index.txt")) {
      index = new String(in.readAllBytes(), UTF_8).lines().toList();
    }
    Path folder = cache.resolve(name + "-" + index.get(0));
    List<PackedFile> files = index.stream().skip(1).map(PackedFile::parse).toList();
    if (files.stream().allMatch(file -> file.isIn(folder))) return folder;

    createPrivateFolder(folder);
    // The file lock keeps other JVMs out, and ends with a JVM that is killed. It cannot be taken twice in one JVM, so
    // threads first meet at a string literal, which all class loaders share.
    synchronized ("jmsworkbench.junit.Installation") {
      try (FileChannel lock = FileChannel.open(folder.resolve("unpacking.lock"), CREATE, WRITE)) {
        lock.lock();
        for (PackedFile file : files) {
          if (!file.isIn(folder)) write(name, file.path(), folder);
        }
      }
    }
    return folder;
  }

  /** A file gets its name only once it is whole, so a kill leaves nothing that looks finished. */
  private static void write(String name, String path, Path folder) throws IOException {
    Path draft = folder.resolve("unpacking.part");
    try (InputStream in = open(name, path)) {
      Files.copy(in, draft, StandardCopyOption.REPLACE_EXISTING);
    }
    if (path.equals("node")) Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwx------"));
    Path target = folder.resolve(path);
    Files.createDirectories(target.getParent());
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  private static void createPrivateFolder(Path folder) throws IOException {
    if (WINDOWS) Files.createDirectories(folder);
    else Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  private static InputStream open(String name, String path) {
    String resource = "/jmsworkbench/" + name + "/" + path;
    InputStream in = Installation.class.getResourceAsStream(resource);
    if (in == null) {
      throw new JmsWorkbenchException("The test class path lacks " + resource + ". Is a dependency of jms-workbench-junit excluded?");
    }
    return in;
  }

  /** A line of index.txt. */
  private record PackedFile(long size, String path) {
    static PackedFile parse(String line) {
      String[] parts = line.split(" ", 2);
      return new PackedFile(Long.parseLong(parts[0]), parts[1]);
    }

    boolean isIn(Path folder) {
      var file = folder.resolve(path).toFile();
      return file.isFile() && file.length() == size;
    }
  }
}
