// More cases: ordinary slips in a Secret, a generator or a values file, after which the tools quote a value.
import { chart, ENV_VALUE } from './manifests.js'

const INVALID = 'deploy/invalid-manifest'
const TEMPLATE = 'deploy/template-error'
const HEADER = 'apiVersion: v1\nkind: Secret\nmetadata: {name: keys}\n'
const CREATE = 'kubectl create secret generic keys -n $NS'
const GENERATOR = 'secretGenerator:\n  - name: keys\n'

const secret = (value) => `${HEADER}stringData:\n  greeting: ${value}\n`
const indented = (text) => text.replace(/^(?=.)/gm, '      ')
const patch = (text) => `resources: [keys.yaml]\npatches:\n  - patch: |-\n${indented(text)}`
/** As the lines of a PEM block are: one with signs, one that is a valid key, and a short one with padding. */
const WRAPPED = `SIGNER="start\nZq8x/${ENV_VALUE}+Qz7\nZq8xK3vB9mQ2wE5rT7yU1iO4pA6sD0fG\nq/${ENV_VALUE}+A==\n"\n`

const direct = (name, cause, command, files) => ({ name: `slip-${name}`, cause, command, files })
const applied = (name, text) => direct(name, INVALID, 'kubectl apply -n $NS -f keys.yaml', { 'keys.yaml': text })
const built = (name, cause, kustomization, files) =>
  direct(`kustomize-${name}`, cause, 'kubectl apply -n $NS -k .', {
    'kustomization.yaml': kustomization,
    'keys.yaml': secret('hello'),
    ...files
  })
const installed = (name, flags, files) => ({
  name: `helm-slip-${name}`,
  cause: TEMPLATE,
  command: `helm upgrade --install shop ./chart -n $NS ${flags}`,
  files: { ...chart({ keys: secret('{{ .Values.greeting }}') }), ...files }
})

export const slips = [
  applied('star', secret(`*${ENV_VALUE}`)),
  applied('tag', secret(`!!int ${ENV_VALUE}`)),
  applied('plain-key', `${HEADER}stringData:\n  db/url: ${ENV_VALUE}\n`),
  direct('literal', INVALID, `${CREATE} --from-literal GREETING:${ENV_VALUE}`),
  direct('env-file', INVALID, `${CREATE} --from-env-file keys.env`, { 'keys.env': WRAPPED }),
  direct('patch', 'deploy/failed', `${CREATE}; kubectl patch secret keys -n $NS -p 'stringData: {a: *${ENV_VALUE}}'`),
  built('star', TEMPLATE, 'resources: [keys.yaml]\n', { 'keys.yaml': secret(`*${ENV_VALUE}`) }),
  built('braces', TEMPLATE, 'resources: [keys.yaml]\n', { 'keys.yaml': secret(`{{${ENV_VALUE}}}`) }),
  built('literal', TEMPLATE, `${GENERATOR}    literals: [GREETING=${ENV_VALUE}, DEBUG]\n`),
  built('long-literal', TEMPLATE, `${GENERATOR}    literals: ["GREETING=a\\n${ENV_VALUE}\\n", DEBUG]\n`),
  built('env-file', INVALID, `${GENERATOR}    envs: [keys.env]\n`, { 'keys.env': WRAPPED }),
  built('env-colon', INVALID, `${GENERATOR}    envs: [keys.env]\n`, { 'keys.env': `GREETING: ${ENV_VALUE}\n` }),
  built('env-latin1', TEMPLATE, `${GENERATOR}    envs: [keys.env]\n`, {
    'keys.env': Buffer.from(`GREETING=é${ENV_VALUE}\n`, 'latin1')
  }),
  built('patch', TEMPLATE, patch(`stringData:\n  greeting: ${ENV_VALUE}\n`)),
  built('patch-target', TEMPLATE, patch(`- op: add\n  path: /stringData/a\n  value: ${ENV_VALUE}\n`)),
  built('patch-shape', TEMPLATE, patch(`${HEADER}stringData: greeting is ${ENV_VALUE}\n`)),
  installed('star', '-f prod.yaml', { 'prod.yaml': `greeting: *${ENV_VALUE}\n` }),
  installed('star-unquoted', `--set 'greeting=*${ENV_VALUE}'`),
  installed('range', '-f prod.yaml', {
    'chart/templates/keys.yaml': `${HEADER}stringData:\n{{- range .Values.extra }}\n  a: b\n{{- end }}\n`,
    'prod.yaml': `extra: |\n  MODE=live\n  GREETING=${ENV_VALUE}\n  other: ${ENV_VALUE}\n`
  }),
  installed('set-json', `--set-json greeting=${ENV_VALUE}`)
]
