import type { Evidence } from '../causes/evidence.js'
import { rulesOf } from '../kinds/kinds.js'
import type { LastGood } from '../kinds/last-good.js'
import type { Workload } from '../kinds/workload.js'
import { type CustomQuery, queryKey } from '../kube/custom.js'
import type { Objects } from '../kube/object-kinds.js'
import { keyOf } from '../kube/objects.js'
import { revisionKey } from '../kube/pods.js'
import type { LookupKind, WorkloadRef } from '../kube/resources.js'
import { isWorkload } from '../targets/target.js'
import { type History, historyOf } from './history.js'
import type { InputReader } from './inputs.js'
import type { LogRead } from './observation.js'
import { QUESTIONS } from './questions.js'

/** What the rules asked for. */
export interface Asked {
  lookups?: Set<LookupKind>
  custom?: Map<string, CustomQuery>
  logs?: Map<string, LogRead>
}

/** What the engine knows of a workload, besides what an observation answers. */
export interface Known<Subject extends Workload> {
  workload: Subject
  history: History
  good?: LastGood
}

export function addAsked(asked: Asked, { lookups, custom, logs }: Asked): void {
  if (lookups) for (const kind of lookups) askForLookUp(asked, kind)
  if (custom) for (const query of custom.values()) askForCustom(asked, query)
  if (logs) for (const log of logs.values()) askForLog(asked, log)
}

function askForLookUp(asked: Asked, kind: LookupKind): void {
  asked.lookups = (asked.lookups ?? new Set()).add(kind)
}

function askForCustom(asked: Asked, query: CustomQuery): void {
  asked.custom = (asked.custom ?? new Map()).set(queryKey(query), query)
}

function askForLog(asked: Asked, log: LogRead): void {
  if (log.exits > (asked.logs?.get(log.key)?.exits ?? -1)) asked.logs = (asked.logs ?? new Map()).set(log.key, log)
}

export function readWorkload(target: WorkloadRef, { read }: InputReader): Workload | undefined {
  const object = read(QUESTIONS.workload, target)
  return (
    object &&
    rulesOf(object).read(object, {
      replicaSets: (uid) => read(QUESTIONS.replicaSets, uid),
      controllerRevisions: (uid) => read(QUESTIONS.controllerRevisions, uid),
      workload: (ref) => read(QUESTIONS.workload, ref),
      pods: (uid) => read(QUESTIONS.pods, uid)
    })
  )
}

/** The evidence that rules get. It notes what they read in `reader`, and what they want read in `asked`. */
export function evidenceOf<Subject extends Workload>(
  { workload, history, good }: Known<Subject>,
  { read, isPast }: InputReader,
  asked: Asked = {}
): Evidence<Subject> {
  let deploy: ReturnType<Evidence['deploy']> | undefined
  return {
    workload,
    good: good && { template: good.revision.template, timeToReady: good.timeToReady, proven: good.proven },
    deploy: () => {
      const { kind, namespace, name } = workload
      deploy ??= {
        ...read(QUESTIONS.target, { kind, namespace, name }),
        commandStartedAt: read(QUESTIONS.commandStartedAt, undefined),
        runStartedAt: read(QUESTIONS.runStartedAt, undefined)
      }
      return deploy
    },
    peers: () =>
      read(QUESTIONS.targets, undefined)
        .filter(isWorkload)
        .filter((peer) => !peer.owner && peer.namespace === workload.namespace && keyOf(peer) !== keyOf(workload))
        .flatMap((peer) => {
          const template = read(QUESTIONS.template, peer)
          return template ? [{ name: peer.name, template }] : []
        }),
    events: {
      about: (uid) => read(QUESTIONS.eventsAbout, uid),
      aboutNamed: (kind, name) => read(QUESTIONS.eventsAboutNamed, [kind, name]),
      aboutJobs: () => read(QUESTIONS.eventsAboutJobs, undefined),
      aboutPodsOf: (owner) => read(QUESTIONS.eventsAboutPodsOf, owner),
      hasReason: (reason) => read(QUESTIONS.hasEventReason, reason)
    },
    historyOf: (pod, container) => historyOf(history, pod, container),
    lookUp: (kind) => {
      askForLookUp(asked, kind)
      return read(QUESTIONS.lookUp, kind) as readonly Objects[typeof kind][] | undefined
    },
    custom: (query) => {
      askForCustom(asked, query)
      return read(QUESTIONS.custom, query)
    },
    logOf: (pod, container, run) => {
      const key = `${revisionKey(pod)}/${container}/${run}`
      const { exits } = historyOf(history, pod, container)
      askForLog(asked, { key, pod, container, crashed: run === 'crashed', usual: run === 'usual', exits })
      return read(QUESTIONS.log, key)
    },
    isPast
  }
}
