import { untilAborted } from '../cluster/abort.js'
import { connect } from '../cluster/connect.js'
import { liveClock, liveCluster } from '../cluster/live.js'
import { UserError } from '../errors.js'
import { unique } from '../lists.js'
import { type Prose, say } from '../prose.js'
import { damagedError } from '../recording/damage.js'
import { FORMAT, RECORDED_INPUTS, type Recording } from '../recording/format.js'
import { Recorder } from '../recording/recorder.js'
import { replay } from '../recording/replay.js'
import { scrubRecording } from '../recording/scrub.js'
import { Redactor } from '../redact/redactor.js'
import { bareReport } from '../report/build.js'
import type { Report } from '../report/model.js'
import { redactProse } from '../report/redact.js'
import type { InputValues } from '../settings/inputs.js'
import { readSettings, type Settings, secretInputs } from '../settings/settings.js'
import { expectsSomething } from '../targets/expected.js'
import { readManifests } from '../targets/manifests.js'
import { resolveTargets } from '../targets/resolve.js'
import type { Listener } from './dependencies.js'
import { examine } from './examine.js'

export interface RunRequest {
  inputs: InputValues
  listener: Listener
  signal: AbortSignal
  runStartedAt?: number
  record?: boolean
}

export interface Result {
  report: Report
  /** Absent if the inputs were refused. */
  settings?: Settings
  /** Absent if no cluster was chosen. */
  place?: { context: string; server: string }
  recording?: Recording
}

/** Whatever goes wrong, there is a report. */
async function reporting(
  { inputs, signal }: RunRequest,
  work: (redactor: Redactor, result: Partial<Result>) => Promise<Report>
): Promise<Result> {
  const redactor = new Redactor()
  redactor.hide(secretInputs(inputs))
  const result: Partial<Result> = {}
  const report = await work(redactor, result).catch((error: unknown) => failureReport(error, redactor, signal))
  return { ...result, report }
}

export function failureReport(error: unknown, redactor: Redactor, signal?: AbortSignal): Report {
  const elapsed = performance.now()
  if (signal?.aborted && error instanceof UserError)
    return bareReport('cancelled', say`The job was cancelled. ${error.sentence}`, redactor, elapsed)
  if (signal?.aborted)
    return bareReport('cancelled', say`The job was cancelled before the cluster was read`, redactor, elapsed)
  if (error instanceof UserError) return bareReport('error', error.sentence, redactor, elapsed, error)
  const message = error instanceof Error ? error.message : String(error)
  return bareReport(
    'error',
    say`Rollout Doctor stopped on an error of its own, which is a bug to report: ${message}`,
    redactor,
    elapsed
  )
}

export function examineLive(request: RunRequest): Promise<Result> {
  const { inputs, signal, runStartedAt } = request
  return reporting(request, async (redactor, result) => {
    const settings = readSettings(inputs)
    result.settings = settings
    const { selection, policy, kubeconfig, context } = settings
    const isOnlySelection =
      !selection.names.wanted.length && !selection.names.custom.length && !selection.selector && !selection.helmRelease
    const reading = readManifests(selection.manifests, process.cwd(), { signal, isOnlySelection })
    const { objects: manifests, others, warnings } = await untilAborted(reading, signal)
    for (const warning of warnings) request.listener.warning(redactProse(warning, redactor))
    const connection = await connect({ kubeconfig, context, env: process.env, signal })
    const namespace = selection.namespace ?? connection.namespace
    result.place = { context: connection.context, server: connection.server }
    // Plugins hand out new credentials as the wait goes on.
    const hideCredentials = (): void => redactor.hide(connection.secrets())
    hideCredentials()
    const listener = namingContext(request.listener, redactProse(say`${connection.context}`, redactor))
    const live = { cluster: liveCluster(connection.api), clock: liveClock(connection.api) }
    const recorder = request.record ? new Recorder(live.cluster, live.clock) : undefined
    const { cluster, clock } = recorder ?? live
    const search = {
      cluster: live.cluster,
      selection,
      namespace,
      manifests,
      others,
      awaiting: expectsSomething(policy),
      afterFailedDeploy: !policy.wait,
      now: clock.now
    }
    try {
      return await examine({
        cluster,
        clock,
        policy,
        redactor,
        listener,
        signal,
        context,
        runStartedAt,
        namespaces: unique([namespace, ...manifests.flatMap((manifest) => manifest.namespace ?? [])]),
        findTargets: () => (recorder ? recorder.lookUp(resolveTargets(search)) : resolveTargets(search)),
        onVerdict: (targets, custom) => {
          hideCredentials()
          if (!recorder) return
          const recorded = Object.fromEntries(
            RECORDED_INPUTS.flatMap((name) => (inputs[name] ? [[name, inputs[name]]] : []))
          )
          const startedAt = Math.round(clock.now() - clock.elapsed())
          result.recording = scrubRecording(
            {
              format: FORMAT,
              version: 1,
              startedAt,
              runStartedAt,
              inputs: recorded,
              targets,
              custom,
              frames: recorder.finish()
            },
            redactor,
            policy
          )
        }
      })
    } finally {
      hideCredentials()
      connection.api.close()
    }
  })
}

/** The first line, which gives the deadline, also says which cluster is meant. */
function namingContext(listener: Listener, context: Prose): Listener {
  let named = false
  const line = (text: Prose): void => {
    listener.line(named ? text : say`In context ${context}: ${text}`)
    named = true
  }
  return { ...listener, line }
}

/** Inputs that are given now override the recorded ones. */
export function examineRecording(recording: Recording, request: RunRequest, file = 'The recording'): Promise<Result> {
  return reporting(request, (redactor, result) => {
    result.settings = readSettings({ ...recording.inputs, ...request.inputs, rollback: 'false' })
    return examine({
      ...replay(recording),
      policy: result.settings.policy,
      namespaces: unique(
        [...recording.targets, ...(recording.custom?.targets ?? [])].map(({ namespace }) => namespace)
      ),
      redactor,
      listener: request.listener,
      signal: request.signal,
      context: result.settings.context,
      runStartedAt: recording.runStartedAt
    }).catch((error: unknown) => {
      // A server checks its objects, so rules count on their shape. An edited file may lack any field.
      const isMisshapen = error instanceof TypeError || error instanceof RangeError
      throw isMisshapen ? damagedError(file, `an object is not as Kubernetes writes it: ${error.message}`) : error
    })
  })
}

export function passes({ report, settings }: Result): boolean {
  return report.status === 'succeeded' || (report.status === 'superseded' && settings?.policy.onSuperseded === 'pass')
}
