// Constructed: recordings with hostile text and credentials planted wherever a report reads.
import { execFileSync, spawnSync } from 'node:child_process'
import fc from 'fast-check'
import { micromark } from 'micromark'
import { gfm, gfmHtml } from 'micromark-extension-gfm'
import { describe, expect, test } from 'vitest'
import { formatRecording } from '../src/recording/format.js'
import { scrubRecording } from '../src/recording/scrub.js'
import { Redactor } from '../src/redact/redactor.js'
import { COMMENT_BYTES, renderMarkdown, SUMMARY_BYTES } from '../src/report/markdown.js'
import { readSettings } from '../src/settings/settings.js'
import { credentials, noise } from './support/credentials.js'
import { edited, recorded, reworded, startingAt, withLog } from './support/recordings.js'
import { diagnose } from './support/replay.js'

const hasCmark = !spawnSync('cmark-gfm', ['--version']).error
const RENDERERS = {
  micromark: (markdown) =>
    micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] }),
  'cmark-gfm': (markdown) =>
    execFileSync('cmark-gfm', ['--unsafe', '-e', 'table', '-e', 'autolink', '-e', 'strikethrough'], {
      input: markdown,
      encoding: 'utf8'
    })
}
const PIECES = [
  '`',
  '```',
  '~~~',
  '\n',
  '\n\n',
  '\r',
  '\t',
  '    ',
  '|',
  '\\|',
  '\\',
  "'",
  '"',
  '$(',
  ')',
  ';',
  '!',
  '&',
  '*',
  '> ',
  '# ',
  '</details>',
  '<img src=x>',
  '-->',
  '[a](b)',
  '<!-- rollout-doctor:v1 key=0 run=9 attempt=9 -->',
  '@octocat',
  '#12',
  'a@b.io',
  'https://e.io',
  '::error::',
  ':',
  '##[error]',
  '#',
  '##vso[task.x]',
  '\u001b[31m',
  '\u001b]0;t\u0007',
  '\u001b',
  '\u009b',
  '\u202e',
  '\u200b',
  '\u2028',
  '\0',
  'error: '
]
const hostile = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.map((piece, index) => (index % 2 ? piece : `${piece}EVILEVIL`)).join(''))
const lastFrame = (name) => startingAt(recorded(name), recorded(name).frames.length - 1)
const SUBJECTS = [
  'crash-with-a-buried-error',
  'readiness-wrong-path',
  'node-selector-matches-nothing',
  'command-not-found'
].map(lastFrame)

/** The new revision gets the text in one form, and the old in another, so that it shows in the diff and the fix too. */
function planted(recording, text, header = 'none') {
  const inSpec = (spec) => {
    const [app] = spec.containers
    const mark = app.image.endsWith('v2') ? `new ${text}` : `old ${text}`
    Object.assign(app, { args: [mark], env: [{ name: 'NOTE', value: mark }] })
    Object.assign(app.readinessProbe.httpGet, {
      httpHeaders: [{ name: 'X-Note', value: `${app.image} ${header}` }],
      path: `/${mark}`
    })
    spec.nodeSelector = { note: mark }
    return mark
  }
  const inTemplate = ({ spec: { template } }) => {
    const mark = inSpec(template.spec)
    Object.assign(template.metadata, {
      annotations: { note: mark },
      labels: { ...template.metadata.labels, note: mark }
    })
  }
  let copy = withLog(recording, `starting\nerror: ${text}\n${text}`)
  copy = edited(edited(copy, 'Deployment', inTemplate), 'ReplicaSet', inTemplate)
  copy = edited(copy, 'Pod', ({ spec, status }) => {
    inSpec(spec)
    for (const each of [
      ...(status.conditions ?? []),
      ...(status.containerStatuses ?? []).flatMap(({ state, lastState }) => [
        ...Object.values(state),
        ...Object.values(lastState)
      ])
    ]) {
      each.message = `${each.message ?? ''} ${text}`
    }
    if (status.phase === 'Pending') status.reason = text
  })
  return edited(copy, 'Event', (event) => Object.assign(event, { message: `${event.message} ${text}` }))
}

const renamed = (recording, name) =>
  JSON.parse(JSON.stringify(recording), (key, value) => (key === 'name' && /^web/.test(value) ? value + name : value))
const property = (check) =>
  fc.assert(
    fc.asyncProperty(hostile, fc.constantFrom(...SUBJECTS), fc.boolean(), async (text, subject, inNames) =>
      check(await diagnose(planted(inNames ? renamed(subject, text) : subject, text), { grace: '0' }), text, inNames)
    ),
    { seed: 20261225, numRuns: 60 }
  )

describe('text from the cluster', () => {
  for (const [name, render] of Object.entries(RENDERERS)) {
    // .ci/run installs cmark-gfm, and insists on it.
    test.skipIf(name === 'cmark-gfm' && !hasCmark && !process.env.REQUIRE_CMARK)(
      `stays inside code under ${name}`,
      () =>
        property(({ summary }) => {
          const html = render(summary)
          const outside = html.replace(/<code[^>]*>[^<]*<\/code>/g, '')
          expect(html).toContain('EVIL')
          expect(outside).not.toMatch(/EVIL|@|#12|<img|<a |<!--|`/)
          expect(outside.split('<details>').length).toBe(outside.split('</details>').length)
        })
    )
  }

  test('runs no workflow command, and sends no terminal escape', () =>
    property(({ log, json, summary }) => {
      for (const text of [log, json]) expect(text).not.toMatch(/^\s*::|##(vso)?\[/m)
      for (const text of [log, json, summary]) expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\u2028]/u)
    }))

  test.skipIf(process.platform === 'win32')('reaches a pasted command as one argument, or not at all', async () => {
    let patches = 0
    await property(({ findings }, text, inNames) => {
      for (const { run } of findings.flatMap(({ commands }) => commands)) {
        // With no PATH, any second command fails, and so does this call.
        const printed = execFileSync('/bin/sh', ['-ec', `kubectl() { printf '%s\\0' "$@"; }; ${run}`], {
          encoding: 'utf8',
          env: { PATH: '/nowhere' }
        })
        const asParsed = printed.split('\0').slice(0, -1)
        if (inNames && asParsed.includes('undo')) expect(asParsed).toContain(`deployment/web${text}`)
        if (inNames || !asParsed.includes('-p') || !run.includes('EVIL')) continue
        patches++
        expect(JSON.stringify(JSON.parse(asParsed.at(-1)))).toContain(JSON.stringify(`old ${text}`).slice(1, -1))
      }
    })
    expect(patches).toBeGreaterThan(3)
  })
})

describe('credentials', () => {
  const everything = async (recording, inputs) => {
    const { summary, comment, log, json } = await diagnose(recording, { grace: '0', ...inputs })
    const saved = formatRecording(scrubRecording(recording, new Redactor(), readSettings({}).policy))
    return { report: [summary, comment, log, json].join('\n'), saved }
  }

  test.for(credentials.map((credential, index) => ({ ...credential, index })))(
    'shape $index is in no output',
    async ({ secret, line, index }) => {
      for (const subject of [SUBJECTS[0], SUBJECTS[1 + (index % 3)]]) {
        const { report, saved } = await everything(planted(subject, line, index % 2 ? line : undefined))
        expect(report).toContain('[redacted]')
        expect(report + saved).not.toContain(secret)
      }
    }
  )

  test("the spec's own, and env values of any kind, are in no output", async () => {
    const [password, flag, plain] = ['password', 'flag', 'plain'].map((seed) => noise(seed, 10).toLowerCase())
    const withSecrets = ({ containers: [app] }) =>
      app.image.endsWith('v2') &&
      Object.assign(app, {
        args: ['--api-key', flag],
        env: [
          { name: 'DB_PASS', value: password },
          { name: 'SEED', value: plain }
        ]
      })
    let recording = edited(withLog(SUBJECTS[0], `error: tried ${password} and ${flag}`), 'Pod', ({ spec }) =>
      withSecrets(spec)
    )
    for (const kind of ['Deployment', 'ReplicaSet'])
      recording = edited(recording, kind, ({ spec }) => withSecrets(spec.template.spec))
    const { report, saved } = await everything(recording)
    expect(report).toContain('error: tried [redacted] and [redacted]')
    expect(report + saved).not.toMatch(new RegExp([password, flag, plain].join('|')))
  })

  test('a redact value is hidden in names too, and no command is printed broken', async () => {
    const { summary, log, json, findings } = await diagnose(recorded('readiness-wrong-port'), { redact: 'shop' })
    expect(summary + log + json).not.toMatch(/\bshop\b/)
    expect(findings[0]).toMatchObject({ commands: [], advice: expect.stringContaining('A command is left out') })
  })

  test("a probe's output counts as log when only its event is left", async () => {
    const recording = edited(recorded('crash-rolled-back-before-the-step'), 'Event', (event) => {
      if (event.reason === 'Unhealthy') event.message = 'Liveness probe failed: private-row'
      if (event.reason === 'BackOff')
        Object.assign(event, { reason: 'Killing', message: 'Container app failed liveness probe, will be restarted' })
    })
    const shown = await diagnose(recording)
    expect(shown.summary).toContain('private-row')
    expect(renderMarkdown(shown.model, { logs: 'none', bytes: COMMENT_BYTES })).not.toContain('private-row')
    const { json, summary, log } = await diagnose(recording, { 'log-lines': '0' })
    expect(json + summary + log).not.toContain('private-row')
  })

  test.for([{ 'log-lines': '0' }, {}])("an exec probe's output counts as log, given %j", async (inputs) => {
    const recording = reworded(
      recorded('readiness-command-changed'),
      /cat: can't open.*/s,
      'Get "http://db/private-path": i/o timeout'
    )
    const { model, summary } = await diagnose(recording, inputs)
    const { policy } = readSettings(inputs)
    expect(renderMarkdown(model, { logs: 'none', bytes: COMMENT_BYTES })).not.toContain('private-path')
    for (const text of [summary, formatRecording(scrubRecording(recording, new Redactor(), policy))])
      expect(text.includes('private-path')).toBe(policy.logLines > 0)
  })

  test("a recording holds no other workload's events", () => {
    const recording = recorded('paused')
    const metadata = { uid: 'other', namespace: recording.targets[0].namespace }
    recording.frames[0].put.push({
      kind: 'Event',
      metadata,
      involvedObject: { kind: 'Pod', name: 'web-hooks-5d9-abcde', uid: 'gone' },
      message: 'not ours'
    })
    expect(formatRecording(scrubRecording(recording, new Redactor(), readSettings({}).policy))).not.toContain(
      'not ours'
    )
  })

  test('ordinary text survives', async () => {
    const line = `error: sha256:${'9f86d081'.repeat(8)} of ${'4f2a91c0'.repeat(5)} in 123e4567-e89b-12d3-a456-426614174000 at Auth.login (/app/token.js:12:5)`
    expect((await diagnose(withLog(SUBJECTS[0], line), { grace: '0' })).comment).toContain(line)
  })
})

describe('size', () => {
  test('detail is dropped, never the cause or the fix', async () => {
    const long = Array.from({ length: 2000 }, (_, index) => `error ${index}: ${'é✓ '.repeat(200)}`).join('\n')
    const { model, fix } = await diagnose(
      withLog(lastFrame('read-only-root'), `${long}\nfatal: /tmp/x: Read-only file system`),
      { 'log-lines': '2000', grace: '0' }
    )
    const [first] = model.workloads
    const others = Array.from({ length: 3000 }, (_, index) => ({
      ...first,
      name: `web-${index}`,
      findings: [{ ...first.findings[0], evidence: [{ text: `${index} ${long.slice(0, 9000)}`, fromLog: true }] }]
    }))
    for (const workloads of [[first], [first, ...others]]) {
      for (const [logs, bytes, limit] of [
        ['quoted', COMMENT_BYTES, 65_000],
        ['all', SUMMARY_BYTES, 2 ** 20]
      ]) {
        const text = renderMarkdown({ ...model, workloads }, { logs, bytes })
        expect(Buffer.byteLength(text)).toBeLessThan(limit - 100)
        expect(text).toContain('readOnlyRootFilesystem')
        expect(text).toContain(fix)
      }
    }
  })
})
