import { firstSeen, lastSeen, latest } from '../../kube/events.js'
import { type Exit, timeOf } from '../../kube/objects.js'
import { lastExit, runLength, runningSince, STREAK_ENDS_AFTER } from '../../kube/pods.js'
import { duration, say, words } from '../../prose.js'
import { SECOND } from '../../time.js'
import type { ContainerScene, Log } from '../evidence.js'
import { type Fault, quoteApp, quoteEvent, quoteText } from '../fault.js'
import { changed, inspect, kubectl, restoreFields } from '../fixes.js'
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

export interface CrashScene extends ContainerScene {
  exit: Exit
  log?: Log
}

export function crashFault(container: ContainerScene): Fault | undefined {
  const { status, history, now } = container
  const exit = lastExit(status)
  if (!exit) return startFault(container)
  if (!history.exits || hasRecovered(container, exit)) return undefined
  const scene: CrashScene = { ...container, exit, log: container.memory.logOf(status.name, true) }
  const fault =
    outOfMemory(scene, 'certain') ??
    cannotStart(scene) ??
    hookFailed(scene) ??
    probeKill(scene) ??
    outOfMemory(scene, 'likely') ??
    readOnlyFilesystem(scene) ??
    serviceLink(scene) ??
    (exit.exitCode === 0 ? exitsZero(scene) : appError(scene))
  const down = !status.state?.running || (!status.ready && now - timeOf(exit.finishedAt) < JUST_RESTARTED)
  const backOff = latest(container.containerEvents, 'BackOff', /restarting failed/)
  const certain = fault.patience === 'none'
  return {
    ...fault,
    evidence: fault.evidence ?? crashEvidence(scene),
    commands: [...(fault.commands ?? []), showLog(scene)],
    since: Math.min(history.firstExitAt ?? now, backOff && history.exits > 1 ? firstSeen(backOff) : now),
    // A Job's own backoffLimit says how many crashes are too many.
    patience: certain ? 'none' : container.rollout.job ? 'deadline' : 'grace',
    needsRepeat: fault.needsRepeat ?? (!certain && !(down && history.exits >= EXITS_OF_A_LOOP))
  }
}

function hasRecovered({ status, now }: ContainerScene, exit: Exit): boolean {
  const started = runningSince(status)
  const mayRecurWithin = runLength(exit) < STREAK_ENDS_AFTER ? 2 * runLength(exit) : 0
  return started !== undefined && now - started > Math.max(RECOVERED_AFTER, mayRecurWithin)
}

export function crashEvidence({ exit, log, history }: CrashScene): NonNullable<Fault['evidence']> {
  const signal = SIGNALS[exit.exitCode]
  const state = `Terminated (${exit.reason ?? 'Error'}) with exit code ${exit.exitCode}${signal ? ` (${signal})` : ''} ${runLength(exit) ? `after ${duration(runLength(exit))}` : 'at once'}`
  const said = log?.explaining.length ? log.explaining : exit.message?.trim() ? [exit.message.trim()] : []
  return [...quoteApp(said), { text: state, times: history.exits }]
}

function showLog({ rollout, pod, status }: CrashScene): ReturnType<typeof inspect> {
  const previous = status.state?.terminated && pod.spec.restartPolicy === 'Never' ? [] : ['--previous']
  return inspect(
    say`Shows the crashed run's whole log.`,
    kubectl(rollout, 'logs', pod.metadata.name, '-c', status.name, ...previous)
  )
}

function hookFailed(scene: CrashScene): Fault | undefined {
  const event = latest(scene.containerEvents, 'FailedPostStartHook')
  const current = event && lastSeen(event) >= timeOf(scene.exit.startedAt) - SECOND
  if (!current && !(scene.history.hookError && !event)) return undefined
  const hook = scene.field('lifecycle', 'postStart')
  return {
    cause: 'crash/hook-failed',
    title: say`the ${'postStart'} hook of ${scene.subject} fails, so the kubelet kills it`,
    evidence: [
      ...quoteEvent(event),
      ...quoteText(scene.history.hookError).map((quote) => ({ ...quote, fromApp: true })),
      ...crashEvidence(scene)
    ],
    advice: say`Mend the hook. It runs as the container starts, so it can't count on the app being up.`,
    fields: [hook],
    ...restoreFields(scene, [hook], say`the ${'postStart'} hook`)
  }
}

function exitsZero(scene: CrashScene): Fault {
  const command = [scene.field('command'), scene.field('args')]
  return {
    cause: 'crash/exits-zero',
    title: say`${scene.subject} finishes with exit code 0 instead of staying up`,
    advice: say`Run the server in the foreground, as the container's main process. Work that is meant to finish belongs in a Job.`,
    fields: command,
    ...(scene.before && restoreFields(scene, command, say`the command`))
  }
}

function appError(scene: CrashScene): Fault {
  const { exit, log, subject, rollout, history } = scene
  const signal = SIGNALS[exit.exitCode]
  const suspects = ['command', 'args', 'env', 'envFrom', 'volumeMounts', 'securityContext', 'image'].filter((key) =>
    changed(scene, scene.field(key))
  )
  const fromOutside = signal === 'SIGKILL' || signal === 'SIGTERM'
  const advice =
    log?.explaining.length && !fromOutside
      ? say`Mend the error that the log shows, and deploy again.`
      : fromOutside
        ? say`Nothing shows who sent the signal: Kubernetes reports neither a memory kill nor a failed probe. Check memory use, and what the app's start script does.`
        : say`No log of the crash was read, or it was empty. Read it, or run the image with the same command and environment.`
  const verb = words(rollout.job ? 'fails' : history.exits > 1 ? 'keeps crashing' : 'crashed')
  return {
    cause: 'crash/app-error',
    title: say`${subject} ${verb} with exit code ${exit.exitCode}${signal && words(` (${signal})`)}`,
    confidence: log?.explaining.length && !fromOutside ? 'high' : 'medium',
    advice,
    missedDependencyAt: log?.explaining.some((line) => DEPENDENCY.test(line)) ? timeOf(exit.finishedAt) : undefined,
    fields: scene.before && suspects.length ? suspects.map((key) => scene.field(key)) : [scene.field()]
  }
}
