import { firstSeen, lastSeen, latest } from '../../kube/events.js'
import { kubectl } from '../../kube/kubectl.js'
import { type Exit, timeOf } from '../../kube/objects.js'
import { lastExit, runLength, runningSince, runsToCompletion, STREAK_ENDS_AFTER } from '../../kube/pods.js'
import { earliest } from '../../lists.js'
import type { Log } from '../../logs/log.js'
import { duration, say, words } from '../../prose.js'
import { SECOND } from '../../time.js'
import type { ContainerEvidence } from '../evidence.js'
import { type Fault, quoteApp, quoteEvent, quoteText } from '../fault.js'
import { changed, inspect, restoreFields } from '../fixes.js'
import { cannotStart, startFault } from './cannot-start.js'
import { readOnlyFilesystem, serviceLink } from './environment.js'
import { outOfMemory } from './memory.js'
import { probeKill } from './probe.js'

export const EXITS_OF_A_LOOP = 4
/** After a probe's kill the next run can begin before any poll sees the container down. */
const JUST_RESTARTED = 5 * SECOND
const RECOVERED_AFTER = 30 * SECOND

const DEPENDENCY =
  /refused|connect|unreachable|unavailable|timed? ?out|no such host|resolve|ENOTFOUND|not (up|ready)|starting up|does(n't| not) exist|migration/i

const SIGNALS: Record<number, string> = {
  132: 'SIGILL',
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM'
}

export interface CrashEvidence extends ContainerEvidence {
  exit: Exit
  log?: Log
}

export interface CrashFault extends Fault {
  /** It need not wait for a crash loop. */
  onceIsEnough?: boolean
}

export function crashFault(container: ContainerEvidence): Fault | undefined {
  const { pod, status, history, isPast } = container
  const exit = lastExit(status)
  if (!exit) return startFault(container)
  if (!history.exits || hasRecovered(container, exit)) return undefined
  const evidence: CrashEvidence = { ...container, exit, log: container.logOf(pod, status.name, 'crashed') }
  const { onceIsEnough, ...fault }: CrashFault =
    outOfMemory(evidence, 'certain') ??
    cannotStart(evidence) ??
    hookFailed(evidence) ??
    probeKill(evidence) ??
    outOfMemory(evidence, 'likely') ??
    readOnlyFilesystem(evidence) ??
    serviceLink(evidence) ??
    (exit.exitCode === 0 ? exitsZero(evidence) : appError(evidence))
  const down = !status.state?.running || (!status.ready && !isPast(timeOf(exit.finishedAt) + JUST_RESTARTED))
  const backOff = latest(container.containerEvents, 'BackOff', /restarting failed/)
  const certain = fault.certainty === 'certain'
  const isLoop = down && history.exits >= EXITS_OF_A_LOOP
  const signs = [history.firstExitAt, backOff && history.exits > 1 ? firstSeen(backOff) : undefined]
  return {
    ...fault,
    quotes: fault.quotes ?? crashQuotes(evidence),
    commands: [...(fault.commands ?? []), showLog(evidence)],
    since: earliest(signs),
    certainty: certain ? 'certain' : 'likely',
    holds: [...(fault.holds ?? []), ...(certain || isLoop || onceIsEnough ? [] : [{ type: 'repeat' } as const])]
  }
}

function hasRecovered({ status, isPast }: ContainerEvidence, exit: Exit): boolean {
  const started = runningSince(status)
  const mayRecurWithin = runLength(exit) < STREAK_ENDS_AFTER ? 2 * runLength(exit) : 0
  return started !== undefined && isPast(started + Math.max(RECOVERED_AFTER, mayRecurWithin))
}

export function crashQuotes({ exit, log, history }: CrashEvidence): NonNullable<Fault['quotes']> {
  const signal = SIGNALS[exit.exitCode]
  const state = `Terminated (${exit.reason ?? 'Error'}) with exit code ${exit.exitCode}${signal ? ` (${signal})` : ''} ${runLength(exit) ? `after ${duration(runLength(exit))}` : 'at once'}`
  const said = log?.explaining.length ? log.explaining : exit.message?.trim() ? [exit.message.trim()] : []
  return [...quoteApp(said), { text: state, times: history.exits }]
}

function showLog({ workload, pod, status }: CrashEvidence): ReturnType<typeof inspect> {
  const previous = status.state?.terminated && pod.spec.restartPolicy === 'Never' ? [] : ['--previous']
  return inspect(
    say`Shows the crashed run's whole log.`,
    kubectl(workload, 'logs', pod.metadata.name, '-c', status.name, ...previous)
  )
}

function hookFailed(evidence: CrashEvidence): Fault | undefined {
  const event = latest(evidence.containerEvents, 'FailedPostStartHook')
  const current = event && lastSeen(event) >= timeOf(evidence.exit.startedAt) - SECOND
  if (!current && !(evidence.history.hookError && !event)) return undefined
  const hook = evidence.field('lifecycle', 'postStart')
  return {
    cause: 'crash/hook-failed',
    title: say`the ${'postStart'} hook of ${evidence.subject} fails, so the kubelet kills it`,
    quotes: [
      ...quoteEvent(event),
      ...quoteText(evidence.history.hookError).map((quote) => ({ ...quote, fromApp: true })),
      ...crashQuotes(evidence)
    ],
    advice: say`Fix the hook. It runs as the container starts, so the app may not be up yet.`,
    fields: [hook],
    ...restoreFields(evidence, [hook], say`the ${'postStart'} hook`)
  }
}

function exitsZero(evidence: CrashEvidence): Fault {
  const command = [evidence.field('command'), evidence.field('args')]
  return {
    cause: 'crash/exits-zero',
    title: say`${evidence.subject} finishes with exit code 0 instead of staying up`,
    advice: say`Run the server in the foreground, as the container's main process. Work that is meant to finish belongs in a Job.`,
    fields: command,
    ...(evidence.before && restoreFields(evidence, command, say`the command`))
  }
}

function appError(evidence: CrashEvidence): Fault {
  const { exit, log, subject, pod, history } = evidence
  const signal = SIGNALS[exit.exitCode]
  const suspects = ['command', 'args', 'env', 'envFrom', 'volumeMounts', 'securityContext', 'image'].filter((key) =>
    changed(evidence, evidence.field(key))
  )
  const fromOutside = signal === 'SIGKILL' || signal === 'SIGTERM'
  const advice =
    log?.explaining.length && !fromOutside
      ? say`Fix the error that the log shows, and deploy again.`
      : fromOutside
        ? say`Nothing shows who sent the signal: Kubernetes reports neither a memory kill nor a failed probe. Check memory use, and what the app's start script does.`
        : say`No log of the crash was read, or it was empty. Read it, or run the image with the same command and environment.`
  const verb = words(runsToCompletion(pod.spec) ? 'fails' : history.exits > 1 ? 'keeps crashing' : 'crashed')
  return {
    cause: 'crash/app-error',
    title: say`${subject} ${verb} with exit code ${exit.exitCode}${signal && words(` (${signal})`)}`,
    confidence: log?.explaining.length && !fromOutside ? 'high' : 'medium',
    advice,
    holds: log?.explaining.some((line) => DEPENDENCY.test(line))
      ? [{ type: 'dependency', failedAt: timeOf(exit.finishedAt) }]
      : [],
    fields: evidence.before && suspects.length ? suspects.map((key) => evidence.field(key)) : [evidence.field()]
  }
}
