import { broken, holdPort, silent, unexplained } from '../case.js'

const jars = `log4j-api log4j-core commons-cli picocli mongodb-driver mongodb-driver-core bson amqp-client slf4j-api slf4j-simple
jackson-core jackson-databind jackson-annotations typesafe-config guice guava atinject-jsr330-api aopalliance h2 httpclient httpcore
commons-logging commons-codec tomcat10-embed-core tomcat10-annotations-api servlet-api jetty9-server jetty9-util jetty9-http jetty9-io`

export const defaults = {
  build: 'javac -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -d . Main.java',
  run: 'java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx64m com.shop.Main $FLAGS',
  env: { CLASSPATH: ['/app', ...jars.split(/\s/).map((jar) => `/usr/share/java/${jar}.jar`)].join(':') },
  members: ''
}

export const sources = ({ code, members }) => ({
  'log4j2.properties': `appender.out.type=Console\nappender.out.name=out\nappender.out.layout.type=PatternLayout
appender.out.layout.pattern=%d [%t] %-5level %logger{36} - %msg%n\nrootLogger.level=info\nrootLogger.appenderRef.out.ref=out`,
  'Main.java': `package com.shop;
public class Main {
  static final org.apache.logging.log4j.Logger log = org.apache.logging.log4j.LogManager.getLogger(Main.class);
  ${members}
  public static void main(String[] args) throws Exception {
    log.info("Billing 5.2 is starting");
    log.warn("No tracing endpoint configured, spans will be dropped");
    ${code}
  }
}`
})

const logged = (code) => `try { ${code} } catch (Exception e) { log.fatal("Unable to start", e); System.exit(1); }`
const config = (text, read) => `com.typesafe.config.ConfigFactory.parseString("${text}").resolve().${read};`
const jetty = 'var server = new org.eclipse.jetty.server.Server(8080);'
const h2 = (url, sql) => `java.sql.DriverManager.getConnection("jdbc:h2:${url}").createStatement().execute("${sql}");`
const get = (url) =>
  `org.apache.http.impl.client.HttpClients.createDefault().execute(new org.apache.http.client.methods.HttpGet("${url}"));`

export const cases = [
  broken('hocon-key', 'missing-setting', 'No configuration setting found for key', 'ledger', {
    code: config('port=1', 'getString("ledger")')
  }),
  broken('hocon-substitution', 'missing-setting', 'Could not resolve substitution', 'LEDGER_URL', {
    code: logged(config(`url=\${LEDGER_URL}`, 'root()'))
  }),
  broken('hocon-type', 'invalid-setting', 'has type STRING rather than NUMBER', 'threads', {
    code: config('threads=auto', 'getInt("threads")')
  }),
  broken('jackson-field', 'invalid-setting', 'Unrecognized field', 'timeOut', {
    members: 'public static class Settings { public int timeout; }',
    files: { 'settings.json': '{"timeOut": 3}' },
    code: logged(
      'new com.fasterxml.jackson.databind.ObjectMapper().readValue(new java.io.File("settings.json"), Settings.class);'
    )
  }),
  broken('picocli-required', 'bad-argument missing-setting', 'Missing required option', '--region', {
    members:
      'static class Serve implements Runnable { @picocli.CommandLine.Option(names = "--region", required = true, description = "Where invoices are kept") String region; public void run() {} }',
    code: 'System.exit(new picocli.CommandLine(new Serve()).execute(args));'
  }),
  broken('commons-cli', 'bad-argument', 'Unrecognized option', '--migrate', {
    env: { FLAGS: '--migrate' },
    code: 'new org.apache.commons.cli.DefaultParser().parse(new org.apache.commons.cli.Options(), args);'
  }),
  broken('jetty-port', 'port-in-use', 'Address already in use', '8080', {
    setup: holdPort(8080),
    code: logged(`${jetty} server.start();`)
  }),
  broken('tomcat-low-port', 'permission', 'Permission denied', null, {
    code: 'var tomcat = new org.apache.catalina.startup.Tomcat(); tomcat.setPort(81); tomcat.getConnector().setThrowOnFailure(true); tomcat.start();'
  }),
  broken('mongo-host', 'unknown-host', 'UnknownHostException', 'documents', {
    code: logged(
      'new com.mongodb.MongoClient(new com.mongodb.MongoClientURI("mongodb://documents/?serverSelectionTimeoutMS=1500")).listDatabaseNames().first();'
    )
  }),
  broken('rabbit-refused', 'dependency-unreachable', 'Connection refused', null, {
    code: 'var factory = new com.rabbitmq.client.ConnectionFactory(); factory.setHost("broker"); factory.newConnection();'
  }),
  broken('h2-table', 'migration', 'not found', 'INVOICES', { code: logged(h2('mem:shop', 'SELECT * FROM invoices')) }),
  broken('h2-database', 'database-missing missing-file', 'not found', '/app/billing', {
    code: h2('/app/billing;IFEXISTS=TRUE', 'SELECT 1')
  }),
  broken('httpclient-plain', 'tls', 'Unsupported or unrecognized SSL message', null, {
    code: logged(get('https://payments:80/'))
  }),
  broken('guice-binding', 'code-error', 'No implementation for', null, {
    members: 'interface Rates {}',
    code: 'com.google.inject.Guice.createInjector().getInstance(Rates.class);'
  }),
  broken('direct-memory', 'runtime-memory', 'direct buffer memory', null, {
    code: 'java.nio.ByteBuffer.allocateDirect(1 << 28);'
  }),
  silent('jetty-stopped', 143, {
    code: `${jetty} server.setStopAtShutdown(true); server.start(); log.info("Ready for invoices");`,
    stopAt: 'Ready for'
  }),
  unexplained('ledger-closed', 'Period 2026-11 is still open', {
    code: 'log.error("Period 2026-11 is still open"); System.exit(4);'
  }),
  silent('tomcat-stopped', 143, {
    code: 'var tomcat = new org.apache.catalina.startup.Tomcat(); tomcat.getConnector(); tomcat.start(); tomcat.getServer().await();',
    stopAt: 'Starting ProtocolHandler'
  })
]
