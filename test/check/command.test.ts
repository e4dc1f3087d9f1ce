import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { planCalls } from '../../src/check/calls.js'
import { renderPlanned } from '../../src/check/render.js'
import { pipelinesOf } from '../../src/check/words.js'
import { Redactor } from '../../src/redact/redactor.js'
import { readSettings } from '../../src/settings/settings.js'
import { Copies } from '../../src/source/render/copy.js'
import { writeFiles } from '../deploy/stage.js'
import { scratch } from '../support/process.js'

const VARIABLES = { NS: 'shop', FLAGS: '-f a.yaml  -f b.yaml', ODD: 'a "b" $(c); d', INPUT_KUBECONFIG: 'secret' }
const plan = (command) => planCalls(pipelinesOf(command, VARIABLES), '/work')

describe('the words of a command', () => {
  test.each([
    [`a -n $NS --x=\${NS}/y`, [[['a', '-n', 'shop', '--x=shop/y']]]],
    ['a $FLAGS', [[['a', '-f', 'a.yaml', '-f', 'b.yaml']]]],
    [`a "$ODD" '$NS' "\\$NS"`, [[['a', 'a "b" $(c); d', '$NS', '$NS']]]],
    ['a $ODD', [[['a', 'a', '"b"', '$(c);', 'd']]]],
    ['\uFEFFa \\\r\n  b # c; d\r\n\r\ne#f && g; h', [[['a', 'b']], [['e#f']], [['g']], [['h']]]],
    ['a |\n b', [[['a'], ['b']]]]
  ])('%j', (command, words) => {
    expect(pipelinesOf(command, VARIABLES)).toEqual(words)
  })
})

describe('what check refuses', () => {
  const HELM = 'helm upgrade --install shop chart'
  test.each([
    ['./deploy.sh', /deploy\.sh is not kubectl or helm/],
    ['./kubectl apply -f k8s', /is not kubectl or helm/],
    ['KUBECONFIG=hunter2 kubectl apply -f k8s', /KUBECONFIG= is not/],
    [`${HELM} --set tag=$(git rev-parse HEAD)`, /\$ needs a shell/],
    [`${HELM} --set "tag=\`date\`"`, /needs a shell/],
    [`${HELM} > log`, /> needs a shell/],
    [`${HELM} || true`, /\|\| needs a shell/],
    ['kubectl apply -f k8s/*.yaml', /\* needs a shell/],
    [`${HELM} --set "a=b`, /quote is not closed/],
    [`${HELM} --set tag=$TAG`, /TAG is not set/],
    [`${HELM} --set a=$INPUT_KUBECONFIG`, /INPUT_KUBECONFIG is not set/],
    [`${HELM} --post-renderer ./patch`, /would run another program/],
    [`${HELM} --kube-apiserver https://other.test`, /chooses a server/],
    [`${HELM} --kubeconfig ./config`, /chooses a server/],
    [`${HELM} --repo https://charts.test`, /would download/],
    [`${HELM} --reuse-values`, /last release/],
    ['kubectl apply -f k8s -s https://other.test', /--server chooses a server/],
    ['kubectl apply -f k8s --prune', /--prune may change/],
    ['kustomize build --enable-exec . | kubectl apply -f -', /would run another program/],
    ['helm secrets upgrade shop chart', /helm secrets does can't be told/],
    ['kubectl scale deploy/web --replicas=2', /can't be told from files/],
    ['kubectl set image deploy --all app=x', /--all may change/],
    ['kubectl set image -f web.yaml app=x', /--filename may change/],
    ['envsubst | kubectl apply -f -', /envsubst is not/],
    ['kubectl get deploy -o yaml | kubectl apply -f -', /a pipe may only/],
    ['kubectl rollout status deploy/web', /none of its calls deploys/]
  ])('%s', (command, reason) => {
    expect(() => plan(command)).toThrow(reason)
  })

  test('a step that also deploys', () => {
    expect(() => readSettings({ check: 'a', deploy: 'b' })).toThrow(/can't be used with deploy/)
  })
})

test('calls that only wait are left out, and a pipe is one call', () => {
  const planned = plan('kustomize build base | kubectl -n $NS apply -f -\nkubectl rollout status deploy/web')
  expect(planned).toMatchObject([{ verb: 'apply', namespace: 'shop', printer: { program: 'kustomize' } }])
})

test.skipIf(process.platform === 'win32')('a Helm that is too old is no fault of the chart', async () => {
  const cwd = scratch()
  writeFiles(cwd, {
    helm: '#!/bin/sh\necho "Error: unknown flag: --skip-schema-validation" >&2\nexit 1\n',
    'chart/Chart.yaml': 'name: shop\n',
    'chart/values.schema.json': '{}'
  })
  chmodSync(join(cwd, 'helm'), 0o755)
  const [planned] = planCalls([[['helm', 'install', 'shop', 'chart']]], cwd)
  const copies = new Copies(new AbortController().signal)
  onTestFinished(() => copies.remove())
  const call = { ...planned.call, path: join(cwd, 'helm') }
  const options = { copies, redactor: new Redactor(), namespace: 'shop', capabilities: [] }
  await expect(renderPlanned({ ...planned, call }, options)).rejects.toThrow(/can't skip a chart's schema/)
})
