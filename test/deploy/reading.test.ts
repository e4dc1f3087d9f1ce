import { expect, test } from 'vitest'
import { endsWithRollback, readCommandOutput } from '../../src/causes/deploy/read-output.js'
import { readCommandLine } from '../../src/command/command-line.js'
import { withVariables } from '../../src/command/variables.js'
import { sample } from './samples.js'

test.for([
  ['kubectl -n $STAGE apply', ['prod']],
  ['NS=shop; kubectl -n $NS apply', ['shop']],
  ['export NS="shop-$STAGE"\nkubectl -n "$NS" apply', ['shop-prod']],
  ['STAGE=$STAGE-2\nkubectl -n $STAGE apply', []],
  ['STAGE=test kubectl -n $STAGE apply', []],
  ['kubectl -n $NS apply\nNS=shop', []],
  ['NS=shop\nif true; then\n  NS=cart\nfi\nkubectl -n $NS apply', []],
  ['test -f x && NS=shop\nkubectl -n $NS apply', []],
  ['NS=$(cat name)\nkubectl -n $NS apply', []]
])('%j deploys to %j', ([script, namespaces]) => {
  expect(readCommandLine(withVariables(script, { STAGE: 'prod' })).namespaces).toEqual(namespaces)
})

test.for([
  ['cd overlays/prod && kustomize edit set image a=b && kubectl apply -k .', 'overlays/prod'],
  ['kubectl apply -f a.yaml; cd k8s; kubectl apply -f b.yaml', undefined],
  ['cd k8s; kubectl apply -f a.yaml; cd ..', undefined],
  ['(cd k8s; make); kubectl apply -f a.yaml', undefined],
  ['cd $FOLDER; kubectl apply -f a.yaml', undefined]
])('the paths of %j start at %s', ([script, folder]) => {
  expect(readCommandLine(script).folder).toBe(folder)
})

const outputOf = (...names) => names.map((name) => sample(name).output).join('')

test.for([3, 4])('a rollback by Helm %i does not count once a later deploy has succeeded', (helm) => {
  const [atomic, success, rollback] = ['atomic', 'success', 'rollback'].map((name) => `helm${helm}-${name}`)
  expect(readCommandOutput(outputOf(atomic, success)).rolledBack).toBe(false)
  expect(readCommandOutput(outputOf(success, atomic)).rolledBack).toBe(true)
  expect(readCommandOutput(outputOf(`helm${helm}-atomic-install`, `helm${helm}-first-install`)).rolledBack).toBe(false)
  expect(endsWithRollback(outputOf(rollback, success))).toBe(false)
  expect(endsWithRollback(outputOf(success, rollback))).toBe(true)
})

test('a rollback by kubectl counts until that workload is applied again', () => {
  const undo = 'deployment.apps/web rolled back\n'
  expect(endsWithRollback(`${undo}deployment.apps/cart configured`)).toBe(true)
  expect(endsWithRollback(`${undo}deployment.apps/web configured`)).toBe(false)
})
