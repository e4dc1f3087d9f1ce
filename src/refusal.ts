import type { Prose } from './prose.js'

export type RefusalCause =
  | 'access/no-kubeconfig'
  | 'access/unreachable'
  | 'access/unauthorized'
  | 'access/forbidden'
  | 'input/invalid'
  | 'input/no-match'

/** The rollout can't be observed. The sentence gives the value at fault and the form expected. */
export class Refusal extends Error {
  constructor(
    readonly id: RefusalCause,
    readonly sentence: Prose,
    readonly help?: { advice: Prose; yaml?: string }
  ) {
    super(sentence.toString())
  }
}
