// Constructed: single runs against the model.
import { describe, expect, test } from 'vitest'
import { play } from './play.js'

const endingOf = async (deploy) => {
  const { report } = await play(deploy)
  return report.cause ?? report.status
}

describe('scaled to 0', () => {
  test('before the controller has seen the deploy, it does not pass', async () => {
    expect(await endingOf({ app: 'missing', actions: [[1, 'scale', 0]] })).toBe('rollout/scaled-to-zero')
  })

  test('after an undo that is followed, it does not pass', async () => {
    const actions = [
      [10, 'scale', 0],
      [10, 'undo']
    ]
    expect(await endingOf({ app: 'missing', lag: 5, actions, inputs: { 'on-superseded': 'follow' } })).toBe(
      'rollout/scaled-to-zero'
    )
  })

  test('again, while the pod that replaced a crashed one has only just started, it keeps the crash', async () => {
    const actions = [
      [24, 'scale', 0],
      [10, 'scale', 1],
      [8, 'scale', 0]
    ]
    expect(await endingOf({ app: 'dying', strategy: 'recreate', actions })).toBe('crash/app-error')
  })

  test('just as its pods crash, it keeps the crash', async () => {
    expect(await endingOf({ app: 'dying', replicas: 3, minReady: 10, actions: [[15, 'scale', 0]] })).toBe(
      'crash/app-error'
    )
  })

  test('by the deploy itself, it passes', async () => {
    expect(await endingOf({ app: 'missing', replicas: 0 })).toBe('succeeded')
  })
})

test('a pause that leaves the new ReplicaSet with more pods than are wanted is the cause', async () => {
  expect(await endingOf({ app: 'good', replicas: 2, strategy: 'both', actions: [[2, 'pause']] })).toBe('rollout/paused')
})

describe('with a deadline of 120 s', () => {
  test.for([
    ['to 0 and back', 1, [50, 0], [10, 1]],
    ['down and up again', 3, [60, 1], [70, 3]]
  ])('pods that need 70 s get them again when scaled %s', async ([, replicas, down, up]) => {
    const actions = [down, up].map(([after, count]) => [after, 'scale', count])
    expect(await endingOf({ app: 'slow', replicas, minReady: replicas > 1 ? 60 : 0, first: true, actions })).toBe(
      'succeeded'
    )
  })

  test('an autoscaler does not put off the stall of a pod that never gets ready', async () => {
    const actions = Array.from({ length: 20 }, (_, index) => [30, 'scale', index % 2 ? 3 : 2])
    const { report } = await play({ app: 'unready', replicas: 3, first: true, actions })
    expect(report).toMatchObject({ status: 'failed', cause: 'readiness/failing' })
    expect(report.seconds).toBeLessThan(150)
  })
})
