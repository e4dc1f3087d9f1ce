import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Vitest's global setup: one folder for all that `scratch` makes, which goes when the run ends. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), 'rollout-doctor-test-'))
  process.env.TEST_SCRATCH = folder
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 })
}
