// What each recording gives, whole. After a change that is meant, `npm run golden` writes the files again.
import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { recorded } from './support/recordings.js'
import { diagnose } from './support/replay.js'

const namesIn = (folder) => readdirSync(folder).map((file) => file.replace(/\.\w+$/, ''))
const names = namesIn('test/recordings')

test.for(names)('%s', async (name) => {
  const { report, comment } = await diagnose(recorded(name))
  const text = [
    `# ${report.status} after ${report.seconds} s${report.cause ? `: ${report.cause}` : ''}`,
    `## Comment\n\n${comment.trimEnd()}`,
    `## Report\n\n~~~yaml\n${stringify(report, { lineWidth: 0 })}~~~\n`
  ].join('\n\n')
  await expect(text).toMatchFileSnapshot(`golden/${name}.md`)
})

test('every golden file has its recording', () => {
  expect(namesIn('test/golden').filter((name) => !names.includes(name))).toEqual([])
})
