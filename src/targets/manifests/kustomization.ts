import { say } from '../../prose.js'
import { invalid } from './invalid.js'

const KUSTOMIZATION = /(^|\/)kustomization(\.ya?ml)?$/i
const RENAMING_FIELD = /^(namespace|namePrefix|nameSuffix): *["']?[\w$#{-]/m

/** Under such a kustomization the files' names are not the cluster's, and may be those of a healthy namesake. */
export function refuseIfItRenames(file: string, text: string): void {
  const match = KUSTOMIZATION.test(file) && RENAMING_FIELD.exec(text)
  if (!match) return
  const line = text.slice(0, match.index).split('\n').length
  const problem = say`${match[1]} changes which workloads the files mean. Point ${'manifests'} at the output of ${'kubectl kustomize'}, or add ${`!${file}`} to take them as written.`
  throw invalid(file, line, problem)
}
