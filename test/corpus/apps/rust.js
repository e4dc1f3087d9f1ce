import { broken, holdPort, silent, unexplained } from '../case.js'

export const defaults = {
  build:
    'PATH=/opt/rust/bin:$PATH CARGO_HOME=/var/cache/cargo cargo build -q --offline --target-dir /var/cache/target; cp /var/cache/target/debug/service .',
  run: 'service',
  env: { RUST_LOG: 'info' },
  crates: []
}

const FEATURES = { clap: 'env', serde: 'derive', tokio: 'full' }
const dependency = (name) => `${name} = { version = "*", features = [${FEATURES[name] ? `"${FEATURES[name]}"` : ''}] }`

export const sources = ({ code, crates }) => ({
  '.cargo/config.toml': `[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "/usr/share/cargo/registry"
[build]\nrustflags = ["-Awarnings", "-Clinker=gcc"]`,
  'Cargo.toml': `[package]\nname = "service"\nversion = "0.6.2"\nedition = "2021"\n[profile.dev]\ndebug = false
[dependencies]\n${crates.map(dependency).join('\n')}`,
  'src/main.rs': code
})

const logged = ['anyhow', 'env_logger', 'log']
const traced = ['tracing', 'tracing-subscriber']

export const cases = [
  broken('ledger-api', 'missing-setting', 'environment variable not found', 'LEDGER_DSN', {
    crates: logged,
    code: `use anyhow::Context;
fn settings() -> anyhow::Result<String> { std::env::var("LEDGER_DSN").context("LEDGER_DSN") }
fn main() -> anyhow::Result<()> {
    env_logger::init();
    log::info!("ledger-api {}", env!("CARGO_PKG_VERSION"));
    settings().context("could not assemble the settings")?;
    Ok(())
}`
  }),
  broken('edge-cache', 'missing-setting invalid-setting', 'missing field `origin`', 'origin', {
    crates: ['serde', 'toml'],
    files: { 'edge.toml': '[cache]\nsize_mb = 512\nupstream = "http://storage:9000"' },
    code: `#[derive(serde::Deserialize)] struct Cache { size_mb: u32, origin: String }
#[derive(serde::Deserialize)] struct Config { cache: Cache }
fn main() {
    let text = std::fs::read_to_string("edge.toml").unwrap();
    if let Err(error) = toml::from_str::<Config>(&text) { eprintln!("edge-cache: edge.toml: {error}"); std::process::exit(78); }
}`
  }),
  broken('log-shipper', 'invalid-setting bad-argument', 'invalid digit found in string', '--flush-ms', {
    crates: ['clap'],
    env: { FLUSH_MS: '5s' },
    code: `fn main() {
    clap::Command::new("log-shipper")
        .arg(clap::Arg::new("flush").long("flush-ms").env("FLUSH_MS").value_parser(clap::value_parser!(u64)))
        .get_matches();
}`
  }),
  broken('matcher', 'dependency-unreachable', 'ConnectionRefused', 'sessions:6379', {
    crates: [...traced, 'tokio'],
    code: `#[derive(Debug)] enum StartError { Store(std::io::Error) }
#[tokio::main]
async fn main() -> Result<(), StartError> {
    tracing_subscriber::fmt().init();
    tracing::info!(markets = 12, "order books created");
    tracing::info!(address = "sessions:6379", "restoring the snapshot");
    tokio::net::TcpStream::connect("sessions:6379").await.map_err(StartError::Store)?;
    Ok(())
}`
  }),
  broken('geoip', 'missing-file', 'No such file or directory', '/data/GeoLite2-City.mmdb', {
    crates: logged,
    code: `use anyhow::Context;
fn run() -> anyhow::Result<()> {
    let path = "/data/GeoLite2-City.mmdb";
    std::fs::read(path).with_context(|| format!("opening {path}")).context("location lookups cannot work")?;
    Ok(())
}
fn main() {
    env_logger::init();
    log::info!("using 2 worker threads");
    if let Err(error) = run() { log::error!("{error:#}"); std::process::exit(1); }
}`
  }),
  broken('flag-server', 'code-error', 'Cannot start a runtime from within a runtime', null, {
    crates: [...traced, 'tokio'],
    code: `fn initial_flags() -> usize { tokio::runtime::Runtime::new().unwrap().block_on(async { 40 }) }
#[tokio::main]
async fn main() {
    tracing_subscriber::fmt().compact().init();
    tracing::info!("loading flags");
    initial_flags();
}`
  }),
  broken('shard-router', 'code-error', 'index out of bounds', null, {
    env: { RUST_BACKTRACE: '1' },
    code: `fn build_ring(nodes: &[&str]) -> Vec<String> { (1..=nodes.len()).map(|i| nodes[i].to_string()).collect() }
fn main() {
    let nodes = ["kv-0", "kv-1", "kv-2"];
    println!("level=info msg=\\"building the ring\\" nodes={}", nodes.len());
    build_ring(&nodes);
}`
  }),
  broken('metrics-proxy', 'port-in-use', 'Address already in use', '9090', {
    crates: ['serde_json'],
    setup: holdPort(9090),
    code: `use serde_json::json;
fn main() {
    println!("{}", json!({"level": "INFO", "fields": {"message": "4 targets discovered"}, "target": "proxy::discovery"}));
    if let Err(error) = std::net::TcpListener::bind("0.0.0.0:9090") {
        println!("{}", json!({"level": "ERROR", "fields": {"message": "admin server exited", "port": 9090, "error": error.to_string()}, "target": "proxy::admin"}));
        std::process::exit(1);
    }
}`
  }),
  silent('search-indexer', 143, {
    crates: logged,
    stopAt: 'segment 3',
    code: `fn main() {
    env_logger::init();
    log::warn!("no snapshot at /data/index, rebuilding from scratch");
    for segment in 1..200 { log::info!("indexed segment {segment} of 200"); std::thread::sleep(std::time::Duration::from_millis(400)); }
}`
  }),
  unexplained('consensus-node', 'was removed from the cluster', {
    crates: traced,
    code: `fn main() {
    tracing_subscriber::fmt().init();
    tracing::info!(term = 41, commit = 90211, "log replayed");
    tracing::error!(node = 3, "this member was removed from the cluster and may not rejoin");
    std::process::exit(1);
}`
  })
]
