// Replays a recorded rollout through the committed bundle. Needs no install.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const ROLLOUT_FAILED = 1
const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url))
const args = [path('dist/index.js'), '--replay', path('test/recordings/why-variable-renamed.json')]

process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit' }).status === ROLLOUT_FAILED ? 0 : 1
