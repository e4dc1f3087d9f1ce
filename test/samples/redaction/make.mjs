// Runs each program, or those named as arguments, with made-up secrets, and writes what it prints to samples.json.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const JARS = `commons-lang3 commons-logging jackson-annotations jackson-core jackson-databind snakeyaml spring3-beans
  spring3-core`
const classPath = JARS.split(/\s+/).map((jar) => `/usr/share/java/${jar}.jar`)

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
  shell: 'bash dump.sh',
  'node-frameworks': 'node frameworks.cjs',
  'python-frameworks': 'python3 frameworks.py',
  'ruby-frameworks': 'ruby -W0 frameworks.rb',
  'php-frameworks': 'php -d zend.exception_ignore_args=0 -d zend.exception_string_param_max_len=15 frameworks.php',
  'java-frameworks': `java -cp ${classPath.join(':')} Frameworks.java`,
  'go-frameworks': 'GO111MODULE=off GOPATH=/usr/share/gocode go run frameworks.go',
  elixir: 'elixir dump.exs',
  tools: 'bash tools.sh'
}

/** Each secret starts and ends with Xk7 or xk7, so that a test can tell if either end is left. */
const SETTINGS = {
  DB_USER: 'shop_rw',
  DB_PASSWORD: 'Xk7p@ss/w#rd&x=Xk7',
  SMTP_PASS: 'Xk7hunterXk7',
  ADMIN_PASSWORD: 'xk7hunterxk7',
  API_KEY: 'Xk7a1b2Xk7',
  KEY_PASSPHRASE: 'Xk7 blue horse Xk7'
}
const TOOLS = ['PATH', 'HOME', 'NODE_PATH', 'KUBECONFIG', 'DOTNET_ROOT']

const folder = mkdtempSync(join(tmpdir(), 'samples-'))
cpSync(new URL('programs', import.meta.url), folder, { recursive: true })
const tools = Object.fromEntries(TOOLS.map((name) => [name, process.env[name] ?? '']))
const env = { ...tools, ...SETTINGS, LANG: 'C.UTF-8', DOTNET_CLI_TELEMETRY_OPTOUT: '1' }
const file = new URL('samples.json', import.meta.url)
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(COMMANDS)
const earlier = Object.entries(JSON.parse(readFileSync(file, 'utf8')))
const samples = Object.fromEntries(earlier.filter(([name]) => !chosen.includes(name.split('/')[0])))
for (const runtime of chosen) {
  const output = execFileSync('sh', ['-c', `(${COMMANDS[runtime]}) 2>&1`], { cwd: folder, env, encoding: 'utf8' })
  const neutral = output
    .replaceAll(folder, '/app')
    .replace(/(?:\/[\w.-]+)+\/(node_modules|site-packages|python3\.\d+)\//g, '/usr/lib/$1/')
  for (const [, name, log] of neutral.matchAll(/^### (\S+)\n([^]*?)(?=^### |(?![^]))/gm))
    samples[`${runtime}/${name}`] = log
}
rmSync(folder, { recursive: true })
writeFileSync(file, `${JSON.stringify(samples, null, 2)}\n`)
