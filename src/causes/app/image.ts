import { differences } from '../../kube/template.js'
import { say } from '../../prose.js'
import { changed } from '../fixes.js'
import type { AppEvidence, Check } from './evidence.js'
import { adviceOf, isWorded } from './wording.js'

export function onlyImageChanged(evidence: AppEvidence): Check | undefined {
  const { good, workload, error } = evidence
  const image = evidence.field('image')
  if (!good || !changed(evidence, image) || !isWorded(error)) return undefined
  const inSpec = differences(good.template, workload.template).filter(({ path }) => path[0] === 'spec')
  if (inSpec.some(({ path }) => path.at(-1) !== 'image')) return undefined
  return {
    detail: say`, and only the image changed`,
    advice: say`The fault is in the build, not in the manifest. ${adviceOf(error)}`,
    fields: [image]
  }
}
