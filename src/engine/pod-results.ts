import { type PodEvidence, podEvidence } from '../causes/evidence.js'
import type { Workload } from '../kinds/workload.js'
import type { Pod } from '../kube/objects.js'
import { type Asked, addAsked, evidenceOf, type Known } from './evidence.js'
import { type Inputs, isUnchanged, readerOf } from './inputs.js'
import type { Observation } from './observation.js'

export type PodRule<Subject extends Workload, Result> = (evidence: PodEvidence<Subject>) => Result

/** What one rule made of one version of a pod, and all else that it read. */
interface PodResult {
  rule: unknown
  result: unknown
  inputs: Inputs
  asked: Asked
  /** The fields of the workload. Other pods, and so their history, can be reached only through these. */
  fields: [name: keyof Workload, value: unknown][]
}

export type PodResults = ReadonlyMap<Pod, readonly PodResult[]>

export function arePodsUnchanged(results: PodResults, observation: Observation): boolean {
  for (const own of results.values()) if (!own.every(({ inputs }) => isUnchanged(inputs, observation))) return false
  return true
}

/** Runs a rule for a pod only if the pod, or something else that the rule read the last time, has changed. */
export class PodJudge<Subject extends Workload> {
  readonly results = new Map<Pod, readonly PodResult[]>()

  /** `earlier` must be from the same last good revision. What the rules want read is added to `asked`. */
  constructor(
    private readonly known: Known<Subject>,
    private readonly observation: Observation,
    private readonly asked: Asked,
    private readonly earlier: PodResults | undefined
  ) {}

  judge<Result>(pod: Pod, rule: PodRule<Subject, Result>): Result {
    const last = this.earlier?.get(pod)?.find((each) => each.rule === rule)
    const current = last && this.stands(last) ? last : this.run(pod, rule)
    this.results.set(pod, this.results.get(pod)?.concat(current) ?? [current])
    addAsked(this.asked, current.asked)
    return current.result as Result
  }

  private stands({ fields, inputs }: PodResult): boolean {
    return fields.every(([name, value]) => this.known.workload[name] === value) && isUnchanged(inputs, this.observation)
  }

  private run<Result>(pod: Pod, rule: PodRule<Subject, Result>): PodResult {
    const { workload, history, good } = this.known
    const reader = readerOf(this.observation, workload.namespace)
    const [fields, asked]: [PodResult['fields'], Asked] = [[], {}]
    const evidence = evidenceOf({ workload: notingReads(workload, fields), history, good }, reader, asked)
    const result = rule(podEvidence(evidence, pod))
    // A copy has no spare room, and these are kept for every pod.
    const inputs = { ...reader.inputs, answers: reader.inputs.answers.slice() }
    return { rule, result, inputs, asked, fields: fields.slice() }
  }
}

/** A workload is a new object whenever any of its pods changes, but most of its fields stay the same. */
function notingReads<Subject extends Workload>(workload: Subject, fields: PodResult['fields']): Subject {
  return new Proxy(workload, {
    get: (target, name: keyof Workload) => {
      if (!fields.some(([each]) => each === name)) fields.push([name, target[name]])
      return target[name]
    }
  })
}
