// Fails if a fresh build differs from what is committed: the bundle, action.yml or the generated docs.
import { execSync } from 'node:child_process'
import { rmSync } from 'node:fs'

for (const folder of ['dist', 'lib']) rmSync(folder, { recursive: true, force: true })
execSync('npm run build', { stdio: 'inherit' })
const stale = execSync('git status --porcelain -- dist action.yml docs', { encoding: 'utf8' })
if (stale) {
  console.error(`These differ from a fresh build. Run npm run build, and commit them.\n${stale}`)
  process.exitCode = 1
}
