import { broken, holdPort, readOnly, silent, unexplained } from '../case.js'

export const defaults = {
  build: '/opt/rust/bin/rustc -A warnings -C linker=gcc -o gateway src/main.rs',
  run: 'gateway'
}

export const sources = ({ code }) => ({
  'src/main.rs': `use std::{env, fs, net::*};
fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("INFO gateway: starting version=0.9.3");
    ${code}
    Ok(())
}`
})

const backtrace = { RUST_BACKTRACE: '1' }

export const cases = [
  broken('variable', 'missing-setting', 'UPSTREAM_URL: NotPresent', 'UPSTREAM_URL', {
    code: 'env::var("UPSTREAM_URL").expect("UPSTREAM_URL");'
  }),
  broken('parse', 'invalid-setting', 'InvalidDigit', 'PORT', {
    env: { PORT: 'http' },
    code: 'env::var("PORT")?.parse::<u16>().expect("PORT must be a number");'
  }),
  broken('host', 'unknown-host', 'failed to lookup address information', null, {
    code: 'TcpStream::connect("nats:4222")?;'
  }),
  broken('refused', 'dependency-unreachable', 'Connection refused', null, {
    env: backtrace,
    code: 'TcpStream::connect("sessions:6379").unwrap();'
  }),
  broken('file', 'missing-file', 'No such file or directory', null, { code: 'fs::read("/etc/gateway.toml")?;' }),
  broken('permission', 'permission', 'Permission denied', '/data/state', {
    code: 'if let Err(e) = fs::create_dir("/data/state") { eprintln!("ERROR gateway: cannot create /data/state: {e}"); std::process::exit(1) }'
  }),
  broken('read-only', 'read-only-filesystem', 'Read-only file system', null, {
    setup: readOnly('/data'),
    code: 'fs::write("/data/state", "").expect("save state");'
  }),
  broken('port', 'port-in-use', 'Address already in use', null, {
    setup: holdPort(8080),
    code: 'TcpListener::bind("0.0.0.0:8080")?;'
  }),
  broken('memory', 'runtime-memory', 'memory allocation of', null, {
    run: 'ulimit -v 200000; gateway',
    code: 'let table = vec![1u8; 1 << 30];'
  }),
  broken('none', 'code-error', 'called `Option::unwrap()` on a `None` value', null, {
    env: backtrace,
    code: 'Vec::<u8>::new().first().unwrap();'
  }),
  silent('ends', 0, {
    code: 'println!("WARN gateway: no routes file, using defaults");\nprintln!("INFO gateway: 0 failed, 8 passed");'
  }),
  silent('aborts', 134, { code: 'println!("INFO gateway: listening on 0.0.0.0:8080");\nstd::process::abort();' }),
  unexplained('clock', 'clock is 94 s behind the cluster', { code: 'Err("clock is 94 s behind the cluster")?;' })
]
