import { ApiError } from '../cluster/api.js'
import { flagValue } from '../deploy/flags.js'
import { groupOf } from '../kube/custom.js'
import type { PodSpec, Template } from '../kube/objects.js'
import { sameValue, valueAt } from '../kube/template.js'
import { type Fields, isStatedIn } from './fields.js'
import type { PlannedObject } from './objects.js'
import type { ApiServer, LiveFields, ServedKind } from './server.js'
import { serverSideApply, updateOf } from './update.js'

/** What the API server said to one request. With neither field, it took it. */
export interface DryRunAnswer {
  refusal?: string
  /** Why it could not judge. */
  untried?: 'forbidden' | string
}

export interface Tried {
  object: PlannedObject
  /** Null if the cluster does not have the kind, and undefined if that is not known. */
  served?: ServedKind | null
  /** Null if there is none, and undefined if that is not known. */
  live?: LiveFields | null
  answer?: DryRunAnswer
  /** The refusal of a field that the deploy may only drop. */
  dropped?: string
  /** Its pods would be replaced, or made for the first time. */
  hasNewPods?: boolean
  /** For one pod of its template. */
  pod?: DryRunAnswer
}

/** Whether the release has that object. Without a namespace, in any. */
export type InRelease = (kind: string, name: string | undefined, namespace?: string) => boolean

const POD: ServedKind = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true }
/** The check's account need not be the deploy's, so these say nothing of the deploy. */
const NOT_ALLOWED = /User "[^"]*" cannot \w+ resource|attempting to grant RBAC permissions|does not have access/
const TRIES_ON_CONFLICT = 3

const TEMPLATE_PATHS = new Map([
  ...['apps/Deployment', 'apps/StatefulSet', 'apps/DaemonSet', 'batch/Job', 'argoproj.io/Rollout'].map(
    (kind): [string, string[]] => [kind, ['spec', 'template']]
  ),
  ['batch/CronJob', ['spec', 'jobTemplate', 'spec', 'template']]
])

export function templatePathOf({ apiVersion, kind }: PlannedObject): string[] | undefined {
  return TEMPLATE_PATHS.get(`${groupOf(apiVersion)}/${kind}`)
}

/** Reads the live object, and sends the new one and one of its pods as dry runs. */
export async function tryObject(server: ApiServer, object: PlannedObject, inRelease: InRelease): Promise<Tried> {
  const { apiVersion, kind, namespace, name, hook, from } = object
  const served = server.find(apiVersion, kind)
  if (!served) return { object, served }
  const tried: Tried = { object, served }
  let stored: Fields | undefined
  const send = async (isStrict: boolean): Promise<DryRunAnswer> => {
    for (let tries = 1; ; tries++) {
      tried.live = name ? await server.get(served, namespace, name).catch(unlessRefused) : null
      const { live } = tried
      if (live === undefined) return { untried: 'forbidden' }
      // A pod's spec is changed as it is created, and then can't be.
      if (live && kind === 'Pod' && !hook) return {}
      const isNew = !live || hook || (from.verb === 'create' && !from.release)
      const update = isNew ? serverSideApply(object, live) : updateOf(object, live)
      if (!isNew && !update) return {}
      try {
        stored = await (update
          ? server.tryUpdate(served, namespace, name, update, isStrict)
          : server.tryCreate(served, namespace, object.value, isStrict))
        return {}
      } catch (error) {
        // Helm deletes a hook before it creates it again, which frees its name and its share of a quota.
        if (hook && live && error instanceof ApiError && error.message.includes('exceeded quota')) return {}
        if (!(error instanceof ApiError && error.failure === 'conflict')) throw error
        if (isNew) return hook ? {} : { refusal: error.message }
        if (tries === TRIES_ON_CONFLICT) return { untried: 'it kept changing' }
      }
    }
  }
  tried.answer = await send(true).catch(answerOf)
  // Helm drops an unknown field, and kubectl can be told to. A server-side apply never does.
  const isUnchecked = from.release || /^(?:false|warn|ignore)$/.test(flagValue(from.flags, 'validate') ?? '')
  const isLax = isUnchecked && !from.isServerSide
  if (isLax && /strict decoding error/.test(tried.answer.refusal ?? '')) {
    tried.dropped = tried.answer.refusal
    tried.answer = await send(false).catch(answerOf)
  }

  const path = templatePathOf(object)
  const template = path && (valueAt(object.value, path) as Template | undefined)
  if (!path || !template?.spec || tried.answer.refusal) return tried
  const earlier = hook ? undefined : (valueAt(tried.live, path) as Template | undefined)
  tried.hasNewPods =
    !isStatedIn(template, earlier) || Boolean(stored && !sameValue(valueAt(stored, [...path, 'spec']), earlier?.spec))
  const isIdle = valueAt(object.value, ['spec', 'replicas']) === 0 || valueAt(object.value, ['spec', 'suspend'])
  if (tried.hasNewPods && !isIdle)
    tried.pod = await server.tryCreate(POD, namespace, podOf(object, template, inRelease)).then(() => ({}), answerOf)
  return tried
}

function unlessRefused(error: unknown): undefined {
  if (error instanceof ApiError && error.failure === 'forbidden') return undefined
  throw error
}

function answerOf(error: unknown): DryRunAnswer {
  if (!(error instanceof ApiError)) throw error
  const { failure, message } = error
  if (failure === 'forbidden' && NOT_ALLOWED.test(message)) return { untried: 'forbidden' }
  const isVerdict = /^(?:forbidden|rejected|not-found)$/.test(failure) && !/does not support dry run/.test(message)
  return isVerdict ? { refusal: message } : { untried: message }
}

/** As its controller would make it, less what only exists once the release is deployed. */
function podOf({ name, namespace, value }: PlannedObject, { metadata, spec }: Template, inRelease: InRelease): Fields {
  const claims = valueAt(value, ['spec', 'volumeClaimTemplates'])
  const claimed = (Array.isArray(claims) ? claims : []).map((claim) => String(valueAt(claim, ['metadata', 'name'])))
  const own: PodSpec = { ...spec }
  if (claimed.length)
    own.volumes = [
      ...(spec.volumes ?? []).filter((volume) => !claimed.includes(volume.name)),
      ...claimed.map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } }))
    ]
  if (inRelease('ServiceAccount', spec.serviceAccountName ?? spec.serviceAccount, namespace))
    own.serviceAccountName = own.serviceAccount = undefined
  if (inRelease('PriorityClass', spec.priorityClassName)) own.priorityClassName = undefined
  if (inRelease('RuntimeClass', spec.runtimeClassName)) own.runtimeClassName = undefined
  const { labels, annotations } = metadata ?? {}
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { generateName: `${name || 'job'}-`, labels, annotations },
    spec: own
  }
}
