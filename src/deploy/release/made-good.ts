import { isDeepStrictEqual } from 'node:util'
import { groupBy } from '../../lists.js'
import { type Flag, isFlagOn } from '../flags.js'
import { readHelmArgs } from '../helm-args.js'
import { readKubectlArgs } from '../kubectl-args.js'
import type { Manifest } from './manifests.js'
import { type CallResult, hasSucceeded, isWrite, objectKey, type ReleaseObject, releaseKey } from './release.js'
import { undoByHelm } from './undo.js'

/** A write that failed in a way that scripts do not expect, and what the later calls did about it. */
export interface FailedWrite {
  failed: CallResult
  /** `fallback`: they wrote the same objects, with content that differs or is not known to be the same. */
  sequel: 'made-good' | 'fallback' | 'none'
  /** What got a fallback. */
  replaced: readonly { kind: string; name: string }[]
}

type Sequel = Omit<FailedWrite, 'failed'>

const MADE_GOOD: Sequel = { sequel: 'made-good', replaced: [] }
const NONE: Sequel = { sequel: 'none', replaced: [] }

/** The flags that say how to write, or where, which the destination holds. Any other may change what is written. */
const NOT_CONTENT = new Set(
  `atomic cascade cleanup-on-fail context create-namespace debug description disable-openapi-validation field-manager
  force force-conflicts force-replace grace-period history-max ignore-not-found install kube-context kubeconfig
  namespace now output overwrite record replace request-timeout rollback-on-failure save-config server-side take-ownership
  timeout v validate wait wait-for-jobs`.split(/\s+/)
)

export function failedWrites(calls: readonly CallResult[]): FailedWrite[] {
  const writes = calls.filter(isWrite)
  const isFailed = (each: CallResult): boolean => Boolean(each.call.end) && !hasSucceeded(each) && !each.expected
  if (!writes.some(isFailed)) return []
  const byRequest = groupBy(writes.filter(hasSucceeded), requestOf)
  return writes.flatMap((failed, index) => {
    if (!isFailed(failed)) return []
    const retries = byRequest.get(requestOf(failed))?.filter(({ call }) => call.id > failed.call.id) ?? []
    if (retries.some((each) => hasSameInput(failed, each))) return { failed, ...MADE_GOOD }
    // A rollback leaves the cluster working, but the deploy undone.
    const later = writes.slice(index + 1).filter((each) => !takesBack(each) || each.verb === failed.verb)
    return { failed, ...(failed.helm ? sequelOfHelm(failed, later) : sequelOfKubectl(failed, later)) }
  })
}

export function fallbacksOf(writes: readonly FailedWrite[]): FailedWrite[] {
  return writes.filter(({ sequel }) => sequel === 'fallback')
}

function takesBack({ verb }: CallResult): boolean {
  return /(?:^| )(?:rollback|uninstall|undo|delete)$/.test(verb)
}

function sendsWholeObjects({ verb }: CallResult): boolean {
  return /^(?:apply|create|replace|install|upgrade)$/.test(verb)
}

function argsOf({ call }: CallResult): { operands: string[]; flags: Flag[] } {
  return call.program === 'helm' ? readHelmArgs(call.args) : readKubectlArgs(call.args)
}

/** The same for two calls that ask for the same thing, as `create` and `apply` of one file do. */
function requestOf(result: CallResult): string {
  const { call, verb, destination } = result
  const { operands, flags } = argsOf(result)
  const content = flags
    .filter(({ name }) => !NOT_CONTENT.has(name))
    .toSorted((one, other) => one.name.localeCompare(other.name))
    .map(({ name, value }) => [name, value])
  return JSON.stringify([call.program, sendsWholeObjects(result) || verb, operands, content, call.cwd, destination])
}

/**
 * A script may change a file between two calls. A chart may render differently each time, so of what it rendered only
 * the images are compared: they show a change in what was not read, such as a chart in a repository.
 */
function hasSameInput(failed: CallResult, later: CallResult): boolean {
  if (!failed.files || failed.files !== later.files) return false
  if (!failed.helm) return !failed.input || failed.input === later.input
  const [tried, written] = [imagesIn(sentBy(failed)), imagesIn(sentBy(later))]
  return !written.length || tried.every((image) => written.includes(image))
}

function sequelOfHelm(failed: CallResult, later: readonly CallResult[]): Sequel {
  const { helm } = failed
  const same = later.filter(
    (each) => helm && each.helm && hasSucceeded(each) && releaseKey(each.helm) === releaseKey(helm)
  )
  if (!helm || !same.length) return NONE
  const skipsHooks = (each: CallResult): boolean => isFlagOn(argsOf(each).flags, 'no-hooks')
  // After Helm's own rollback, the objects that it would have added are not listed.
  const tried = undoByHelm(failed.call.end?.stderr ?? '') ? [] : sentBy(failed)
  const sendsAll = (each: CallResult): boolean => {
    const sent = new Map(sentBy(each).map((object) => [objectKey(object), object]))
    return tried.length > 0 && tried.every((object) => hasSameManifest(object, sent.get(objectKey(object))))
  }
  const isGood = (each: CallResult): boolean =>
    takesBack(failed) ? sendsWholeObjects(each) : sendsAll(each) && (skipsHooks(failed) || !skipsHooks(each))
  return same.some(isGood) ? MADE_GOOD : { sequel: 'fallback', replaced: [{ kind: 'Helm release', name: helm.name }] }
}

function sequelOfKubectl(failed: CallResult, later: readonly CallResult[]): Sequel {
  const refused = failed.objects.filter(({ action }) => action === 'refused')
  const keys = new Set(refused.map(objectKey))
  const accepted = later
    // A label or a restart does not bring what the refused write held.
    .filter((by) => (by.verb === failed.verb || sendsWholeObjects(by)) && (!by.helm || hasSucceeded(by)))
    .flatMap((by) =>
      by.objects.flatMap((object) => (object.action !== 'refused' && keys.has(objectKey(object)) ? { by, object } : []))
    )
  const byObject = groupBy(accepted, ({ object }) => objectKey(object))
  if (!refused.length || byObject.size < keys.size) return NONE
  const replaced = refused.filter(
    (tried) => !byObject.get(objectKey(tried))?.some(({ by, object }) => makesGood(failed, tried, by, object))
  )
  return replaced.length ? { sequel: 'fallback', replaced } : MADE_GOOD
}

/** Whether an object that a later call wrote has what the failed call meant it to have. */
function makesGood(failed: CallResult, tried: ReleaseObject, by: CallResult, written: ReleaseObject): boolean {
  if (sendsWholeObjects(failed))
    return hasSameManifest(tried, written) || (failed.input !== undefined && failed.input === by.input)
  if (takesBack(failed) || failed.verb === 'rollout restart') return true
  // "Update it, or else create it".
  if (!sendsWholeObjects(by) || !/\(NotFound\)/.test(failed.call.end?.stderr ?? '')) return false
  if (failed.verb !== 'set image') return true
  const images = [...imagesIn([written]), ...argsOf(by).flags.map(({ value }) => value)]
  return argsOf(failed).operands.every((word) => !word.includes('=') || images.includes(word.replace(/^.*?=/, '')))
}

function sentBy({ objects }: CallResult): ReleaseObject[] {
  return objects.filter(({ action }) => action !== 'deleted')
}

function imagesIn(objects: readonly ReleaseObject[]): string[] {
  const text = JSON.stringify(objects.map(({ manifest }) => manifest))
  return [...text.matchAll(/"image":"([^"]+)"/g)].flatMap(([, image]) => image ?? [])
}

function hasSameManifest({ manifest }: ReleaseObject, other: ReleaseObject | undefined): boolean {
  return Boolean(manifest && other?.manifest && isDeepStrictEqual(contentOf(manifest), contentOf(other.manifest)))
}

/** A script that reads an object, edits it and writes it back gets the server's own fields anew for each try. */
function contentOf({ metadata, status: _, ...rest }: Manifest): unknown {
  const { labels = {}, annotations = {} } = metadata as { labels?: unknown; annotations?: unknown }
  return { ...rest, labels, annotations }
}
