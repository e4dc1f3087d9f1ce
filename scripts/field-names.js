// Writes src/causes/deploy/known-fields.ts from the models of @kubernetes/client-node: the fields of each type
// that the common kinds hold. Run it, and then `npm run format`, after that package is updated.
import { writeFileSync } from 'node:fs'
import * as client from '@kubernetes/client-node'

const KINDS = `V1Deployment V1StatefulSet V1DaemonSet V1Job V1CronJob V1Pod V1Service V1Ingress V1ConfigMap V1Secret
  V1ServiceAccount V1PersistentVolumeClaim V1PodDisruptionBudget V1NetworkPolicy V1Role V1RoleBinding
  V2HorizontalPodAutoscaler`.split(/\s+/)
const plain = (type) => type.replace(/^V\d/, '')
const models = { ...client }
const types = {}

function add(type) {
  const fields = models[type]?.attributeTypeMap?.filter(({ baseName }) => baseName !== 'status')
  if (!fields || plain(type) in types) return Boolean(fields)
  types[plain(type)] = ''
  const described = fields.map(({ baseName, type: declared }) => {
    const inner = declared.replace(/^Array<(.*)>$/, '$1')
    const isRare = /.VolumeSource$/.test(inner) && !/ConfigMap|Secret|EmptyDir|HostPath|Claim|Projected/.test(inner)
    return !isRare && add(inner) ? `${baseName}:${plain(inner)}` : baseName
  })
  types[plain(type)] = described.join(' ')
  return true
}

KINDS.forEach(add)
writeFileSync(
  'src/causes/deploy/known-fields.ts',
  `// Written by scripts/field-names.js.

/** The fields of each type, as \`name\` or \`name:Type\`. */
export const KNOWN_FIELDS: Record<string, string> = ${JSON.stringify(types, null, 2)}
`
)
