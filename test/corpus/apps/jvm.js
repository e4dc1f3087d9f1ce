import { broken, silent, unexplained } from '../case.js'

export const defaults = {
  build: 'javac -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -d . App.java',
  run: 'java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx64m io.acme.App'
}

export const sources = ({ code }) => ({
  'App.java': `package io.acme;\nimport java.util.*; import java.nio.file.*;\n${code}`
})

const using = (jars, env) => ({
  CLASSPATH: ['/app', ...jars.split(' ').map((jar) => `/usr/share/java/${jar}.jar`)].join(':'),
  ...env
})
const logback = 'slf4j-api logback-classic logback-core'
const slf4j = 'static final org.slf4j.Logger log = org.slf4j.LoggerFactory.getLogger(App.class);'
const jul = 'static final java.util.logging.Logger log = java.util.logging.Logger.getLogger(App.class.getName());'
const spring = 'aop beans context core expression'.replace(/\w+/g, 'spring3-$&')

export const cases = [
  broken('settlement', 'missing-setting code-error', 'NullPointerException: SFTP_USER', 'SFTP_USER', {
    env: using('slf4j-api slf4j-simple', { SFTP_HOST: 'bank' }),
    code: `public class App { ${slf4j}
  record Sftp(String host, String user) {
    static String env(String name) { return Objects.requireNonNull(System.getenv(name), name); }
    static Sftp fromEnvironment() { return new Sftp(env("SFTP_HOST"), env("SFTP_USER")); }
  }
  public static void main(String[] args) {
    log.info("Settlement exporter, build 2291");
    Sftp.fromEnvironment();
  } }`
  }),
  broken('pricing', 'invalid-setting code-error', 'No enum constant', 'half_up', {
    env: using(`${logback} jcl-over-slf4j ${spring}`, { ROUNDING: 'half_up' }),
    code: `import org.springframework.context.annotation.*;
public class App { ${slf4j}
  public static class PriceCalculator {
    public PriceCalculator() { java.math.RoundingMode.valueOf(System.getenv("ROUNDING")); }
  }
  public static void main(String[] args) {
    ((ch.qos.logback.classic.Logger) org.slf4j.LoggerFactory.getLogger("ROOT")).setLevel(ch.qos.logback.classic.Level.INFO);
    log.info("The following profiles are active: prod");
    var context = new org.springframework.context.support.GenericApplicationContext();
    context.registerBeanDefinition("priceCalculator", new org.springframework.beans.factory.support.RootBeanDefinition(PriceCalculator.class));
    context.refresh();
  } }`
  }),
  broken('routing-rules', 'invalid-setting', 'cannot start any token', null, {
    env: using('snakeyaml'),
    files: { 'conf/rules.yml': 'carriers:\n  - name: dhl\n    version: @project.version@' },
    code: `public class App { ${jul}
  public static void main(String[] args) {
    log.info("Reading conf/rules.yml");
    try (var reader = Files.newBufferedReader(Path.of("conf/rules.yml"))) {
      new org.yaml.snakeyaml.Yaml().load(reader);
    } catch (Exception e) {
      log.log(java.util.logging.Level.SEVERE, "Startup aborted", e);
      System.exit(1);
    }
  } }`
  }),
  broken('claims', 'dependency-unreachable', 'Connection to localhost:5432 refused', 'localhost:5432', {
    env: using('commons-dbcp2 commons-pool2 commons-logging postgresql log4j-1.2 geronimo-jta-1.2-spec'),
    files: {
      'log4j.properties': `log4j.rootLogger=INFO,out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout\nlog4j.appender.out.layout.ConversionPattern=%d{ISO8601} %-5p [%c{1}] (%t) %m%n`
    },
    code: `public class App {
  static final org.apache.log4j.Logger log = org.apache.log4j.Logger.getLogger("ClaimsServer");
  public static void main(String[] args) {
    log.info("No profile selected, using default");
    var pool = new org.apache.commons.dbcp2.BasicDataSource();
    pool.setUrl(System.getenv().getOrDefault("JDBC_URL", "jdbc:postgresql://localhost:5432/claims"));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> log.info("Claims server stopped")));
    try { pool.getConnection(); } catch (java.sql.SQLException e) { throw new IllegalStateException("Persistence layer did not come up", e); }
  } }`
  }),
  broken('config-client', 'unknown-host', 'UnknownHostException', 'config-server.platform', {
    env: using('okhttp okio gson'),
    code: `public class App {
  static void log(String level, String message, Throwable error) {
    var entry = new LinkedHashMap<String, Object>();
    entry.put("@timestamp", java.time.Instant.now().toString()); entry.put("log.level", level); entry.put("message", message);
    if (error != null) {
      var trace = new java.io.StringWriter(); error.printStackTrace(new java.io.PrintWriter(trace));
      entry.put("error.type", error.getClass().getName()); entry.put("error.stack_trace", trace.toString());
    }
    System.out.println(new com.google.gson.Gson().toJson(entry));
  }
  public static void main(String[] args) {
    log("INFO", "Fetching remote properties", null);
    try {
      new okhttp3.OkHttpClient().newCall(new okhttp3.Request.Builder().url("http://config-server.platform:8888/catalog/prod").build()).execute();
    } catch (java.io.IOException e) { log("ERROR", "Remote properties unavailable and fail-fast is on", e); System.exit(1); }
  } }`
  }),
  broken('tax-export', 'missing-module', 'NoClassDefFoundError', 'org/apache/commons/beanutils', {
    env: using('commons-configuration2 commons-logging'),
    code: `public class App {
  public static void main(String[] args) throws Exception {
    System.out.println("Tax Export Service (c) Acme");
    System.out.println("Java " + Runtime.version() + ", " + Runtime.getRuntime().availableProcessors() + " CPUs");
    new org.apache.commons.configuration2.builder.fluent.Configurations().properties("export.properties");
  } }`
  }),
  broken('sso-bridge', 'missing-file tls', 'keystore.p12 (No such file or directory)', '/etc/sso/keystore.p12', {
    env: using(logback, { JAVA_TOOL_OPTIONS: '-XX:MaxRAMPercentage=75 -XX:+ExitOnOutOfMemoryError' }),
    code: `public class App { ${slf4j}
  static class SigningException extends RuntimeException { SigningException(String text, Throwable cause) { super(text, cause); } }
  static void loadKeys() {
    try (var in = new java.io.FileInputStream("/etc/sso/keystore.p12")) { java.security.KeyStore.getInstance("PKCS12").load(in, null); }
    catch (Exception e) { throw new SigningException("SAML signing could not be set up", e); }
  }
  public static void main(String[] args) {
    log.info("2 identity providers configured");
    java.util.concurrent.CompletableFuture.runAsync(App::loadKeys).join();
  } }`
  }),
  broken('geo-lookup', 'code-error', 'Duplicate key', null, {
    env: using(logback),
    code: `public class App { ${slf4j}
  record Zone(String postcode, String depot) {}
  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> { log.error("Uncaught exception in {}", thread.getName(), e); System.exit(1); });
    var zones = List.of(new Zone("10115", "BER1"), new Zone("20095", "HAM1"), new Zone("10115", "BER2"));
    log.debug("Read {} delivery zones", zones.size());
    zones.stream().collect(java.util.stream.Collectors.toMap(Zone::postcode, Zone::depot));
  } }`
  }),
  broken('catalog-cache', 'runtime-memory', 'OutOfMemoryError', null, {
    env: using('slf4j-api slf4j-simple'),
    run: defaults.run.replace('-Xmx64m', '-Xmx64m -XX:+ExitOnOutOfMemoryError'),
    code: `public class App { ${slf4j}
  public static void main(String[] args) {
    var cache = new HashMap<Integer, byte[]>();
    log.info("Preloading the catalogue");
    for (int id = 1; ; id++) { cache.put(id, new byte[2048]); if (id % 10000 == 0) log.info("{} products cached", id); }
  } }`
  }),
  silent('tracking-feed', 143, {
    env: using(`${logback} netty-common netty-buffer netty-transport netty-resolver jctools-core`),
    stopAt: 'Replaying',
    code: `public class App { ${slf4j}
  public static void main(String[] args) throws Exception {
    var loops = new io.netty.channel.nio.NioEventLoopGroup(1);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> log.info("Shutdown requested")));
    log.info("Replaying 1840112 events before the port opens");
    Thread.sleep(60000);
  } }`
  }),
  unexplained('payroll-batch', 'finished with status FAILED', {
    env: using('slf4j-api slf4j-simple'),
    code: `public class App { ${slf4j}
  public static void main(String[] args) {
    log.info("Job [monthlyPayroll] launched with parameters {period=2026-12}");
    log.info("Step [collectTimesheets] read=340 written=340 skipped=0");
    log.warn("Step [approvals] 7 timesheets have not been signed off");
    log.error("Job [monthlyPayroll] finished with status FAILED in 412ms");
    System.exit(5);
  } }`
  })
]
