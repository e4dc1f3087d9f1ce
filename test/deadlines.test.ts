// Constructed: a recording of a kind that has no `progressDeadlineSeconds`, with time stretched.
import { describe, expect, test } from 'vitest'
import { recorded } from './support/recordings.js'
import { diagnose } from './support/replay.js'

/** The recording, with nothing happening for that long once a new pod exists that is not ready. */
function stalled(minutes) {
  const recording = recorded('statefulset-with-min-ready-seconds')
  const isStarting = ({ kind, spec, status }) =>
    kind === 'Pod' && spec.containers[0].image.endsWith('v2') && !status.containerStatuses?.[0].ready
  const last = recording.frames.findLastIndex(({ put = [] }) => put.some(isStarting))
  expect(last).toBeGreaterThan(-1)
  for (const frame of recording.frames.slice(last + 1)) frame.at += minutes * 60_000
  return recording
}

describe('a StatefulSet whose pod takes 20 minutes to start', () => {
  test('passes within timeout: 30m', async () => {
    const { report } = await diagnose(stalled(20), { timeout: '30m' })
    expect(report.status).toBe('succeeded')
    expect(report.seconds).toBeGreaterThan(1200)
  })

  test.for([
    [{}, 600],
    [{ timeout: '15m' }, 900]
  ])('given %j, ends after %i s and names only `timeout`', async ([inputs, seconds]) => {
    const { report, summary, log } = await diagnose(stalled(20), inputs)
    expect(report.status).toMatch(/failed|timed-out/)
    expect(Math.abs(report.seconds - seconds)).toBeLessThan(45)
    expect(summary).toContain('`timeout')
    expect(summary + log).not.toContain('progressDeadlineSeconds')
  })
})
