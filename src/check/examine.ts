// words ─► calls ─► render ─► dry run ─► the release's checks ─► source ─► report
import { ApiError } from '../cluster/api.js'
import { AccessError, orUndefined } from '../errors.js'
import type { PodSpec } from '../kube/objects.js'
import { valueAt } from '../kube/template.js'
import { unique } from '../lists.js'
import { join, type Prose, say } from '../prose.js'
import { learnSpecs } from '../redact/learn.js'
import type { Redactor } from '../redact/redactor.js'
import { buildReport } from '../report/build.js'
import { publishingOf } from '../report/findings.js'
import type { Report } from '../report/model.js'
import { redactAll } from '../report/redact.js'
import type { ConnectedCluster, Examined, LiveRun } from '../run/live.js'
import { type HelmRecord, readChartFacts } from '../source/chart.js'
import { Checkout } from '../source/checkout.js'
import { locateFindings } from '../source/locate.js'
import { Copies } from '../source/render/copy.js'
import { MINUTE } from '../time.js'
import { type PlannedCall, planCalls } from './calls.js'
import { refusePrivateFile, refuseTrackedKubeconfig } from './checkout.js'
import { templatePathOf } from './dry-run.js'
import { capabilitiesOf } from './helm.js'
import { holdAgainst } from './hold.js'
import { addInstalled } from './installed.js'
import { readLastRelease, refuseReusedValues } from './last-release.js'
import type { RenderedCall } from './objects.js'
import { type RenderContext, renderPlanned } from './render.js'
import { ApiServer } from './server.js'
import { setImages } from './set-image.js'
import { checkVerdict } from './verdict.js'
import { notCheckable, pipelinesOf } from './words.js'

/** A template can loop for ever. */
const LONGEST_RENDER = MINUTE

/** Says what a deploy command would do wrong, without running it. */
export async function examineCheck(command: string, run: LiveRun): Promise<Examined> {
  const { settings, redactor, request } = run
  const cwd = process.cwd()
  const pipelines = pipelinesOf(command, process.env)
  for (const words of pipelines.flat()) redactor.learn({ containers: [{ command: words }] }, [])
  const planned = planCalls(pipelines, cwd)
  const checkout = new Checkout(cwd, request.signal)
  await refuseTrackedKubeconfig(settings.kubeconfig, checkout)
  const connected = await run
    .connect()
    .catch((error: unknown) =>
      error instanceof AccessError && error.id === 'access/no-kubeconfig' ? undefined : Promise.reject(error)
    )
  try {
    const other = planned.find(
      ({ context }) => connected && context && context !== connected.connection.context
    )?.context
    if (other)
      throw notCheckable(
        say`it deploys to the context ${other}, and the step uses ${connected?.connection.context}`,
        say`Set ${'context'} to the same.`
      )
    return { report: await check(planned, connected, checkout, run) }
  } finally {
    connected?.connection.api.close()
  }
}

async function check(
  planned: PlannedCall[],
  connected: ConnectedCluster | undefined,
  checkout: Checkout,
  run: LiveRun
): Promise<Report> {
  const { settings, redactor, request } = run
  const { signal } = request
  const cwd = process.cwd()
  const server = connected && (await ApiServer.open(connected.connection.api).catch(unreadable))
  // A plugin has handed out its credentials by now.
  redactor.hide(connected?.connection.secrets() ?? [])

  const namespace = connected?.search.namespace ?? settings.selection.namespace ?? 'default'
  const options = { redactor, namespace, server, capabilities: server ? capabilitiesOf(server) : [] }
  const calls = await renderAll(planned, options, signal, (path) => refusePrivateFile(path, cwd, checkout))
  learnObjects(calls, redactor)
  if (server) await Promise.all(calls.map((call) => refuseReusedValues(call, server)))
  const failures = calls.flatMap(({ failure, isRough }) => (failure ? { ...failure, broke: !isRough } : []))
  const charts = await Promise.all(
    calls.map(async (each) => {
      const { release, failure, call } = each
      if (!release || failure) return [each, undefined] as const
      const readLast = async (): Promise<HelmRecord | undefined> => server && readLastRelease(each, server)
      return [each, await readChartFacts(call, readLast, signal)] as const
    })
  )
  const { problems, deleted, notChecked } = failures.length
    ? { problems: failures, deleted: [], notChecked: [say`The objects, since the release does not render.`] }
    : await holdAgainst(calls, new Map(charts), connected && server && { server, cluster: connected.cluster }, redactor)
  redactor.hide(connected?.connection.secrets() ?? [])
  signal.throwIfAborted()

  const objects = calls.flatMap((each) => each.objects).length
  if (!objects && !failures.length && !deleted.length)
    throw notCheckable(say`it deploys no object`, say`Check its paths and values.`)
  const where = connected && join(unique(calls.map((each) => each.namespace)))
  const deployed = { cwd, calls: calls.flatMap((each) => each.calls) }
  const placing = { redactor, signal, mayQuoteLog: false }
  const { verdict, patch } = await locateFindings(
    checkVerdict(problems, objects, where, settings.policy),
    deployed,
    placing
  )
  const publishing = publishingOf(settings.policy, redactor, connected?.context)
  const report = buildReport(verdict, { missing: [], elapsed: performance.now(), patch }, publishing)
  const gaps: Prose[] = [
    ...(connected
      ? []
      : [say`Anything that needs the cluster, since no kubeconfig was found. Only the files were checked.`]),
    ...notChecked,
    ...calls.flatMap((each) => each.notChecked),
    say`Whether the images can be pulled, the pods find room on a node, and the app starts.`
  ]
  return {
    ...report,
    // So that a run with no cluster never calls the fault of an earlier one fixed.
    unconfirmed: report.unconfirmed || (!connected && report.status === 'succeeded') || undefined,
    check: redactAll({ objects, deleted, notChecked: gaps }, redactor)
  }
}

async function renderAll(
  planned: readonly PlannedCall[],
  options: Omit<RenderContext, 'copies'> & { server?: ApiServer },
  cancel: AbortSignal,
  approve: (path: string) => Promise<void>
): Promise<RenderedCall[]> {
  const deadline = new AbortController()
  const tooSlow = notCheckable(say`it did not render within a minute`, say`Look for a loop in the templates.`)
  const timer = setTimeout(() => deadline.abort(tooSlow), LONGEST_RENDER)
  const copies = new Copies(AbortSignal.any([cancel, deadline.signal]), approve)
  try {
    const calls: RenderedCall[] = []
    for (const each of planned)
      calls.push(
        each.verb === 'set image'
          ? setImages(each, calls, options.namespace)
          : await renderPlanned(each, { ...options, copies })
      )
    const { server } = options
    if (server) await Promise.all(calls.map((call) => addInstalled(call, server, copies)))
    return calls
  } finally {
    clearTimeout(timer)
    await copies.remove()
  }
}

function learnObjects(calls: readonly RenderedCall[], redactor: Redactor): void {
  const objects = calls.flatMap((call) => call.objects)
  const specs = objects.flatMap((object) => {
    const path = object.kind === 'Pod' ? [] : templatePathOf(object)
    return (path && (valueAt(object.value, [...path, 'spec']) as PodSpec | undefined)) ?? []
  })
  // One that is not well formed must not cost the others.
  const learned = orUndefined(() => [learnSpecs(redactor, specs, objects)])
  if (!learned) for (const spec of specs) orUndefined(() => redactor.learn(spec, []))
}

function unreadable(error: unknown): never {
  if (!(error instanceof ApiError)) throw error
  const id = error.failure === 'unauthorized' || error.failure === 'forbidden' ? error.failure : 'unreachable'
  throw new AccessError(`access/${id}`, say`The cluster could not be read: ${error.message}.`, {
    advice: say`Check the step's ${'kubeconfig'}. With none, ${'check'} does what the files alone allow.`
  })
}
