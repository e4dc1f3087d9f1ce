import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.*;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.builder.*;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.core.env.StandardEnvironment;
import org.yaml.snakeyaml.Yaml;

public class Frameworks {
  static final String user = System.getenv("DB_USER"), weak = System.getenv("ADMIN_PASSWORD");

  public static class Login {
    public String name = user, password = weak;
    public char[] keyPassword = weak.toCharArray();
    public Optional<String> token = Optional.of(weak);
    public void setPin(int pin) {}
  }

  static void sample(String name, Callable<Object> run) {
    System.out.println("### " + name);
    try {
      System.out.println(run.call());
    } catch (Exception error) {
      System.out.println(error);
    }
  }

  public static void main(String[] arguments) {
    sample("to-string", () -> ToStringBuilder.reflectionToString(new Login()));
    sample("to-string-lines", () -> ToStringBuilder.reflectionToString(new Login(), ToStringStyle.MULTI_LINE_STYLE));
    sample("jackson", () -> new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(Map.of("secrets", List.of(weak, weak))));
    sample("jackson-error", () -> new ObjectMapper().readTree("{\"password\": " + weak + "}"));
    sample("snakeyaml-error", () -> new Yaml().load("db:\n  password: *" + weak));
    sample("spring-conversion", () -> { new BeanWrapperImpl(new Login()).setPropertyValue("pin", weak); return ""; });
    sample("spring-placeholder", () -> new StandardEnvironment().resolveRequiredPlaceholders("redis://:" + weak + "@${cache.host}"));
    sample("http-header", () -> HttpRequest.newBuilder().header("X-Api-Key", weak + "\n"));
    sample("uri-space", () -> new URI("amqp://" + user + ":" + weak + " " + weak + "@broker"));
    sample("process", () -> new ProcessBuilder("mysqldump", "-u", user, "-p" + weak).command());
    sample("plain-placeholder", () -> new StandardEnvironment().resolveRequiredPlaceholders("${jwt.secret}"));
    sample("plain-property", () -> new StandardEnvironment().getRequiredProperty("spring.datasource.password"));
  }
}
