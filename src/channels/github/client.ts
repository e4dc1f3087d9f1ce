import { setTimeout as sleep } from 'node:timers/promises'
import type { getOctokit } from '@actions/github'
import { failureOf } from './failure.js'

/** All in milliseconds. */
export interface Timeouts {
  total: number
  perRequest: number
  retryPauses: number[]
  /** Between look-ups of a commit's pull request, which lag behind a merge. */
  lagPauses: number[]
}

export interface Client {
  octokit: ReturnType<typeof getOctokit>
  repository: { owner: string; repo: string }
  pause(milliseconds: number): Promise<void>
  /** Starts `work` again after a fault that may pass, so it must look before it writes. */
  retrying<T>(work: () => Promise<T>): Promise<T>
}

interface Connection {
  apiUrl: string
  repository: Client['repository']
  token: string
  timeouts: Timeouts
  signal?: AbortSignal
}

export async function connect({ apiUrl, repository, token, timeouts, signal }: Connection): Promise<Client> {
  // Loaded late, because on import it reads the event file, and prints or throws if that is missing or broken.
  const { getOctokit } = await import(/* webpackMode: "eager" */ '@actions/github')
  const octokit = getOctokit(token, { baseUrl: apiUrl })
  const endsAt = performance.now() + timeouts.total
  const timeLeft = (): number => Math.max(0, Math.floor(endsAt - performance.now()))
  const pause = (milliseconds: number): Promise<void> => sleep(milliseconds, undefined, { signal })

  octokit.hook.wrap('request', async (request, options) => {
    const deadline = AbortSignal.timeout(Math.min(timeouts.perRequest, timeLeft()))
    options.request = { ...options.request, signal: signal ? AbortSignal.any([signal, deadline]) : deadline }
    const response = await request(options)
    // Octokit turns a body that was cut off into an empty one, which would read as "no comments yet".
    if (response.status !== 204 && typeof response.data !== 'object') {
      throw deadline.reason ?? new Error('The reply is not JSON')
    }
    return response
  })

  async function retrying<T>(work: () => Promise<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        return await work()
      } catch (error) {
        const wait = waitAfter(error, timeouts.retryPauses[tries])
        if (wait === undefined || wait >= timeLeft()) throw error
        await pause(wait)
      }
    }
  }

  return { octokit, repository, pause, retrying }
}

function waitAfter(error: unknown, usualPause: number | undefined): number | undefined {
  if (usualPause === undefined) return undefined
  const failure = failureOf(error)
  if (failure.kind === 'rate-limit') return Math.max(failure.wait, usualPause)
  return failure.kind === 'no-answer' || failure.kind === 'outage' ? usualPause : undefined
}
