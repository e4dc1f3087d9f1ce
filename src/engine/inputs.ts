import type { Observation } from './observation.js'

/** What a result was worked out from. While a later observation gives the same answers, the result stands. */
export interface Inputs {
  answers: { ask(observation: Observation): unknown; answer: unknown }[]
  /** The next time at which a rule's question about the time gets another answer. */
  until: number
}

export function isUnchanged({ answers, until }: Inputs, observation: Observation): boolean {
  return observation.now <= until && answers.every(({ ask, answer }) => ask(observation) === answer)
}

/** Asks one observation, and notes the questions in `inputs`. */
export interface InputReader {
  inputs: Inputs
  read<Answer>(ask: (observation: Observation) => Answer): Answer
  isPast(time: number): boolean
}

export function readerOf(observation: Observation): InputReader {
  const inputs: Inputs = { answers: [], until: Number.POSITIVE_INFINITY }
  return {
    inputs,
    read: (ask) => {
      const answer = ask(observation)
      inputs.answers.push({ ask, answer })
      return answer
    },
    isPast: (time) => {
      if (time >= observation.now) inputs.until = Math.min(inputs.until, time)
      return observation.now > time
    }
  }
}
