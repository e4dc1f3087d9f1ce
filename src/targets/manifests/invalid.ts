import { type Prose, say } from '../../prose.js'
import { Refusal } from '../../refusal.js'

export const STANDARD_INPUT = '-'

export const RENDER_FIRST = say`Point ${'manifests'} at the rendered YAML that was applied, or name the workloads in ${'workloads'}.`

/** `problem` must not quote the file, which may hold Secrets. */
export function invalid(file: string, line: number | undefined, problem: Prose): Refusal {
  const name = file === STANDARD_INPUT ? say`Standard input` : say`${file}`
  return new Refusal('input/invalid', say`${name}${line !== undefined && say`, line ${line}`}: ${problem}`)
}
