import java.util.*;

public class Dump {
  record Database(String user, String password, List<String> apiKeys, Optional<String> token, int port) {}
  interface Case { void run() throws Exception; }

  static void show(String name, Case body) {
    System.out.println("### " + name);
    try { body.run(); } catch (Exception error) { error.printStackTrace(System.out); }
  }

  public static void main(String[] args) {
    String user = System.getenv("DB_USER"), password = System.getenv("DB_PASSWORD"), key = System.getenv("API_KEY");
    String phrase = System.getenv("KEY_PASSPHRASE");
    var properties = new Properties();
    properties.putAll(Map.of("spring.datasource.password", password, "ssl.key.password", phrase, "user", user));
    show("record", () -> System.out.println(new Database(user, phrase, List.of(key, key), Optional.of(key), 5432)));
    show("map", () -> System.out.println(new TreeMap<>(properties)));
    show("properties", () -> properties.store(System.out, null));
    show("properties-list", () -> properties.list(System.out));
    show("properties-xml", () -> properties.storeToXML(System.out, null));
    show("no-driver", () -> java.sql.DriverManager.getConnection("jdbc:sqlserver://db;user=" + user + ";password=" + password));
    show("uri", () -> new java.net.URI("amqp://" + user + ":" + phrase + "@broker/"));
    show("plain-keystore", () -> java.security.KeyStore.getInstance(new java.io.File("/etc/tls/keystore.p12"), key.toCharArray()));
    show("plain-null", () -> { String secretKey = System.getenv("SECRET_KEY"); secretKey.length(); });
  }
}
