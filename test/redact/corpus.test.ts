import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { HIDDEN, Redactor } from '../../src/redact/redactor.js'

const rows = readFileSync(new URL('../corpus/logs.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))

it.each(rows)('hides nothing but the password in the crash log $id', ({ log }) => {
  expect(new Redactor().text(log)).toBe(new Redactor().literals(log).replaceAll(':made-up@', `:${HIDDEN}@`))
})
