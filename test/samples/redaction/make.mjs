// Runs each program with made-up secrets, and writes what it prints to samples.json. See README.md.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const COMMANDS = {
  node: 'node dump.cjs',
  python: 'python3 dump.py',
  ruby: 'ruby dump.rb',
  php: 'php -d zend.exception_ignore_args=0 -d zend.exception_string_param_max_len=15 dump.php',
  perl: 'perl dump.pl',
  java: 'java Dump.java',
  go: 'go run dump.go',
  rust: 'rustc -Awarnings dump.rs && ./dump',
  dotnet: 'dotnet build --disable-build-servers -v q -o out >/dev/null && dotnet out/dump.dll',
  shell: 'bash dump.sh'
}

/** Each secret starts and ends with Xk7, so that a test can tell if either end is left. */
const SETTINGS = {
  DB_USER: 'shop_rw',
  DB_PASSWORD: 'Xk7p@ss/w#rd&x=Xk7',
  SMTP_PASS: 'Xk7hunterXk7',
  API_KEY: 'Xk7a1b2Xk7',
  KEY_PASSPHRASE: 'Xk7 blue horse Xk7'
}
const TOOLS = ['PATH', 'HOME', 'NODE_PATH', 'KUBECONFIG', 'DOTNET_ROOT']

const folder = mkdtempSync(join(tmpdir(), 'samples-'))
cpSync(new URL('programs', import.meta.url), folder, { recursive: true })
const tools = Object.fromEntries(TOOLS.map((name) => [name, process.env[name] ?? '']))
const env = { ...tools, ...SETTINGS, LANG: 'C.UTF-8', DOTNET_CLI_TELEMETRY_OPTOUT: '1' }
const samples = {}
for (const [runtime, command] of Object.entries(COMMANDS)) {
  const output = execFileSync('sh', ['-c', `(${command}) 2>&1`], { cwd: folder, env, encoding: 'utf8' })
  const neutral = output
    .replaceAll(folder, '/app')
    .replace(/(?:\/[\w.-]+)+\/(node_modules|site-packages|python3\.\d+)\//g, '/usr/lib/$1/')
  for (const [, name, log] of neutral.matchAll(/^### (\S+)\n([^]*?)(?=^### |(?![^]))/gm))
    samples[`${runtime}/${name}`] = log
}
rmSync(folder, { recursive: true })
writeFileSync(new URL('samples.json', import.meta.url), `${JSON.stringify(samples, null, 2)}\n`)
