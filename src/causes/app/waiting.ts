import type { Log } from '../../logs/log.js'
import { type Prose, say } from '../../prose.js'
import type { ContainerEvidence } from '../evidence.js'
import { type Fault, type Quote, quoteApp } from '../fault.js'
import { appEvidence } from './evidence.js'
import { appName, explainError } from './explain.js'

type Wording = Pick<Fault, 'title' | 'reason' | 'advice' | 'commands' | 'fields' | 'frames' | 'quotes'>

/** For an app that runs and does not get on. `state` completes "the app …", and `quotes` are those known so far. */
export function whyWaiting(
  evidence: ContainerEvidence,
  log: Log | undefined,
  state: Prose,
  quotes: readonly Quote[]
): Wording | undefined {
  const app = appEvidence(evidence, log, true)
  if (!app) return undefined
  const { problem, sure: _, ...rest } = explainError(app, say`logs`)
  const others = quotes.filter(({ text }) => text !== log?.explaining.join('\n'))
  return {
    ...rest,
    title: say`${appName(evidence)} ${state}: it ${problem}`,
    quotes: [...quoteApp(app.error.lines), ...others]
  }
}
