import { broken, holdLock } from '../case.js'

export { defaults, sources } from '../runtimes/rust.js'

export const cases = [
  broken('own-error-type', 'missing-setting', 'MissingVar', 'S3_BUCKET', {
    files: {
      'src/main.rs': `#[derive(Debug)] enum ConfigError { MissingVar(&'static str) }
fn main() -> Result<(), ConfigError> { println!("thumbnailer 0.4"); std::env::var("S3_BUCKET").map_err(|_| ConfigError::MissingVar("S3_BUCKET"))?; Ok(()) }`
    }
  }),
  broken('try-lock', 'lock-held', 'WouldBlock', '/data/index/LOCK', {
    setup: holdLock('/data/index/LOCK'),
    code: 'fs::File::open("/data/index/LOCK")?.try_lock().expect("lock /data/index/LOCK");'
  }),
  broken('address', 'invalid-setting', 'AddrParseError', null, {
    env: { LISTEN: ':8080' },
    code: 'env::var("LISTEN")?.parse::<SocketAddr>()?;'
  })
]
