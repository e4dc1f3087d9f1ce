import { broken, holdLock, holdPort, readOnly, silent, unexplained } from '../case.js'

const jars = 'HikariCP logback-classic logback-core slf4j-api jcl-over-slf4j postgresql mariadb-java-client'
const spring = 'aop beans context core expression jdbc transaction'.split(' ').map((part) => `spring3-${part}`)
const CLASSPATH = ['/app', ...[...jars.split(' '), ...spring].map((jar) => `/usr/share/java/${jar}.jar`)].join(':')
const java = (flags = '') => `java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${flags} com.shop.Application`

export const defaults = {
  build: 'javac -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -d . Application.java',
  run: java(),
  env: { CLASSPATH },
  members: ''
}

export const sources = ({ code, members }) => ({
  'logback.xml': `<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder>
<pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX} %5p 1 --- [%15.15t] %-40.40logger{39} : %m%n</pattern>
</encoder></appender><root level="INFO"><appender-ref ref="out"/></root></configuration>`,
  'Application.java': `package com.shop;
import java.net.*; import java.nio.file.*; import java.sql.*; import java.util.*;
import org.springframework.context.support.*; import org.springframework.beans.factory.support.*;
public class Application {
  static final org.slf4j.Logger log = org.slf4j.LoggerFactory.getLogger(Application.class);
  static javax.sql.DataSource pool(String url, String password) {
    var config = new com.zaxxer.hikari.HikariConfig();
    config.setJdbcUrl("jdbc:" + url); config.setUsername(password.equals("old") ? "orders_rw" : "shop"); config.setPassword(password);
    return new com.zaxxer.hikari.HikariDataSource(config);
  }
  ${members}
  public static void main(String[] args) throws Exception {
    log.info("Starting Application v1.8.0 using Java {}", System.getProperty("java.version"));
    ${code}
  }
}`
})

const logged = (code) =>
  `try {\n${code}\n} catch (Exception e) { log.error("Application run failed", e); System.exit(1); }`
const bean = (body, definition = '') => ({
  members: `public static class OrderService {\n public OrderService() throws Exception {\n${body}\n}\n public void setLimit(int limit) {} }`,
  code: logged(`var context = new GenericApplicationContext();
context.registerBeanDefinition("placeholders", new RootBeanDefinition(PropertySourcesPlaceholderConfigurer.class));
var service = new RootBeanDefinition(OrderService.class); ${definition}
context.registerBeanDefinition("orderService", service);
context.refresh();`)
})
const limit = `service.getPropertyValues().add("limit", "\${ORDER_LIMIT}");`
const get = (url) => `new URL("${url}").openStream();`
const halt = 'new ProcessBuilder("sh", "-c", "kill -9 $PPID").start(); Thread.sleep(9000);'

export const cases = [
  broken(
    'placeholder',
    'missing-setting',
    "Could not resolve placeholder 'ORDER_LIMIT'",
    'ORDER_LIMIT',
    bean('', limit)
  ),
  broken('require-variable', 'missing-setting', 'KAFKA_BROKERS must be set', 'KAFKA_BROKERS', {
    code: 'Objects.requireNonNull(System.getenv("KAFKA_BROKERS"), "KAFKA_BROKERS must be set");'
  }),
  broken(
    'hikari-no-url',
    'missing-setting',
    'jdbcUrl is required',
    'jdbcUrl',
    bean('new com.zaxxer.hikari.HikariDataSource(new com.zaxxer.hikari.HikariConfig());')
  ),
  broken('property-type', 'invalid-setting', 'For input string: "10k"', 'limit', {
    ...bean('', limit),
    env: { ORDER_LIMIT: '10k' }
  }),
  broken(
    'hikari-host',
    'unknown-host',
    'UnknownHostException: orders-postgres',
    'orders-postgres',
    bean('pool("postgresql://orders-postgres/shop", "made-up");')
  ),
  broken(
    'hikari-refused',
    'dependency-unreachable',
    'Connection to orders-db:5432 refused',
    'orders-db:5432',
    bean('pool("postgresql://orders-db/shop", "made-up");')
  ),
  broken('mariadb-refused', 'dependency-unreachable', 'Connection refused', 'localhost', {
    code: 'DriverManager.getConnection("jdbc:mariadb://localhost/shop");'
  }),
  broken('hikari-password', 'auth-refused', 'password authentication failed for user "orders_rw"', 'orders_rw', {
    code: 'pool("postgresql://db/shop", "old");'
  }),
  broken('pkix', 'tls', 'unable to find valid certification path', null, bean(get('https://payments/keys'))),
  broken('database', 'database-missing', "Unknown database 'orders'", 'orders', {
    code: logged('pool("mariadb://mysql/orders", "made-up");')
  }),
  broken(
    'table',
    'migration database-missing',
    'relation "outbox" does not exist',
    'outbox',
    bean(
      'new org.springframework.jdbc.core.JdbcTemplate(pool("postgresql://db/shop", "made-up")).execute("select * from outbox");'
    )
  ),
  broken('class-absent', 'missing-module', 'com.zaxxer.hikari.HikariConfig', 'HikariConfig', {
    run: java(`-cp \${CLASSPATH/HikariCP/none}`),
    code: 'pool("postgresql://db/shop", "made-up");'
  }),
  broken('driver-absent', 'missing-module invalid-setting', 'No suitable driver', null, {
    code: 'DriverManager.getConnection("jdbc:sqlserver://db");'
  }),
  broken('class-version', 'version-mismatch', 'compiled by a more recent version of the Java Runtime', null, {
    code: '',
    setup: 'printf A | dd of=com/shop/Application.class bs=1 seek=7 conv=notrunc status=none'
  }),
  broken('method-absent', 'version-mismatch', 'NoSuchMethodError', null, {
    files: {
      'Application.java':
        'package com.shop;\npublic class Application { public static void main(String[] a) { Json.parse(""); } }\nclass Json { static void parse(String text) {} }',
      'old/Json.java': 'package com.shop; class Json {}'
    },
    setup: 'javac -proc:none -d . old/Json.java'
  }),
  broken('jar-absent', 'missing-file', 'Unable to access jarfile', '/app/shop.jar', {
    build: ':',
    run: 'java -jar /app/shop.jar'
  }),
  broken(
    'keystore-absent',
    'missing-file',
    'NoSuchFileException',
    '/etc/shop/keystore.p12',
    bean('Files.readAllBytes(Path.of("/etc/shop/keystore.p12"));')
  ),
  broken('access-denied', 'permission', 'AccessDeniedException', '/data/index', {
    code: logged('Files.createDirectories(Path.of("/data/index"));')
  }),
  broken('read-only', 'read-only-filesystem', 'Read-only file system', null, {
    setup: readOnly('/var/tmp'),
    run: java('-Djava.io.tmpdir=/var/tmp'),
    ...bean('java.io.File.createTempFile("upload", ".tmp");')
  }),
  broken('port', 'port-in-use', 'Address already in use', null, {
    setup: holdPort(8080),
    ...bean('new ServerSocket(8080);')
  }),
  broken('lock', 'lock-held', 'Lock held by another process', '/data/write.lock', {
    setup: holdLock('/data/write.lock'),
    code: 'if (new ProcessBuilder("flock", "-n", "/data/write.lock", "true").start().waitFor() != 0)\nthrow new java.io.IOException("Lock held by another process: /data/write.lock");'
  }),
  broken('heap-flag', 'bad-argument invalid-setting', 'Invalid maximum heap size: -Xmx512Mi', '-Xmx512Mi', {
    build: ':',
    run: java('-Xmx512Mi')
  }),
  broken('heap', 'runtime-memory', 'OutOfMemoryError: Java heap space', null, {
    env: { JAVA_TOOL_OPTIONS: '-Xmx32m' },
    ...bean('log.info("{}", new long[50_000_000].length);')
  }),
  broken(
    'null',
    'code-error',
    'NullPointerException',
    null,
    bean('Map<String, String> rates = new HashMap<>();\nrates.get("EUR").trim();')
  ),
  broken('static-initializer', 'code-error', 'Index 2 out of bounds for length 2', null, {
    members: 'static class Tiers { static int[] all = {1, 2}; static int top = all[2]; }',
    code: 'log.info("{}", Tiers.top);'
  }),
  silent('started-killed', 137, {
    code: `pool("postgresql://db/shop", "made-up"); log.info("Started Application"); ${halt}`
  }),
  silent('handled-exception', 137, {
    code: `try { ${get('http://config-server:8888/')} } catch (Exception e) { log.warn("No config server, using local settings", e); }\npool("postgresql://db/shop", "made-up"); log.info("Started Application"); ${halt}`
  }),
  silent('terminated', 143, {
    stopAt: 'Started',
    env: { JAVA_TOOL_OPTIONS: '-XX:+ExitOnOutOfMemoryError' },
    code: 'log.info("Started Application"); Thread.sleep(60000);'
  }),
  unexplained('reconcile', 'Ledger is out of balance by 12.40', {
    code: 'log.error("Ledger is out of balance by 12.40, stopping"); System.exit(2);'
  }),
  silent('no-logger-binding', 0, {
    run: java(`-cp \${CLASSPATH/logback-classic/none}`),
    code: 'System.out.println("Report written");'
  })
]
