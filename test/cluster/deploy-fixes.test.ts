// Each fix for a failed deploy command is run as printed, and the same command must then succeed.
import { join } from 'shlex'
import { describe, test } from 'vitest'
import { cases } from '../deploy/cases.js'
import { explained } from '../deploy/samples.js'
import { staged } from '../deploy/stage.js'

/** A refusal names one kind, so Helm's takes a round for its Secrets and one for the chart's object. */
const MOST_ROUNDS = 2
const curable = cases.filter(({ cured, remedy, helm }) => (cured || remedy) && (helm !== 3 || process.env.HELM3_FOLDER))

describe.skipIf(process.env.TEST_SHORT).concurrent('the fix of a deploy command', () => {
  test.for(curable)('$name', (each, { expect }) =>
    staged(each, async ({ namespace, run }) => {
      const deploy = async () => {
        const { exitCode, stdout } = await run(each.command, { reject: false })
        return exitCode ? explained(each.command, { exitCode, output: stdout }, namespace) : undefined
      }
      let fault = await deploy()
      expect(fault?.cause).toBe(each.cause)
      if (each.remedy) {
        expect(String(fault.advice)).toContain(each.remedy.advice)
        await run(each.remedy.script)
        return
      }
      for (let round = 0; fault && round < (each.cause === 'deploy/forbidden' ? MOST_ROUNDS : 1); round++) {
        expect(
          fault.commands.map(({ purpose }) => purpose),
          JSON.stringify(fault)
        ).toContain('fix')
        await run(fault.commands.flatMap(({ steps }) => steps.map(join)).join(' && '))
        fault = await deploy()
      }
      expect(fault && JSON.stringify(fault)).toBeUndefined()
    })
  )
})
