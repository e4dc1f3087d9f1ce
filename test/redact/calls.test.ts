// What a deploy script exports or passes to kubectl and Helm is known from then on.
import { expect, it } from 'vitest'
import { RecordedCall } from '../../src/deploy/record/recorded-call.js'
import { HIDDEN, Redactor } from '../../src/redact/redactor.js'
import { noise } from '../support/credentials.js'

const TOKEN = noise('call', 32)

async function shownAfter(command, value, env = {}) {
  const [program, ...args] = command.split(' ').map((word) => word.replaceAll('␣', ' '))
  const redactor = new Redactor()
  const context = { redactor, watch: async () => ({ namespace: 'shop' }), readSecrets() {}, existed() {} }
  await new RecordedCall({ id: 0, program, args, env, cwd: '/' }, context, false, () => true).prepare({})
  return redactor.text(`saw ${value} here`).slice(4, -5)
}

it.each(['kubectl get pods', 'helm upgrade web chart', 'kustomize build .'])('%s gives its variables', async (call) => {
  expect(await shownAfter(call, 'walnutorbit', { DB_PASSWORD: 'walnutorbit' })).toBe(HIDDEN)
  expect(await shownAfter(call, 'walnutorbit', { COLOUR: 'walnutorbit' })).toBe('walnutorbit')
})

it.each([
  ['helm upgrade web chart --set db.password=walnutorbit'],
  ['helm upgrade web chart --set=a=1,db.password=walnutorbit,b=2'],
  ['helm upgrade web chart --set db.password=walnut\\,orbit', 'walnut,orbit'],
  ['helm upgrade web chart --set-string db.password=walnut␣orbit', 'walnut orbit'],
  ['helm upgrade web chart --set-literal db.password=walnut,a=orbit', 'walnut,a=orbit'],
  ['helm upgrade web chart --set-json db.password="walnutorbit"'],
  ['helm upgrade web chart --set-json db={"password":"walnutorbit"}'],
  ['helm upgrade web chart --set apiKeys={cedarlantern,walnutorbit}'],
  ['helm upgrade web chart --set env[0].name=DB_PASSWORD --set env[0].value=walnutorbit'],
  ['helm upgrade web chart --set db.url=postgres://shop:walnutorbit@db/shop'],
  [`helm template web chart --set upstream=${TOKEN}`, TOKEN],
  ['helm upgrade web chart --set s3.secretKey=walnutorbit'],
  ['helm upgrade web chart --set stripe.key=walnutorbit'],
  ['helm upgrade web chart --set image.password=walnutorbit'],
  ['helm upgrade web chart --set existingSecret.password=walnutorbit'],
  [`helm upgrade web chart --set items[0].key=${TOKEN}`, TOKEN],
  ['kubectl set image deploy/web app=web:2 --token=walnutorbit'],
  ['kubectl create secret generic db --from-literal=a=walnutorbit'],
  ['kubectl create secret generic db --from-literal a=walnutorbit --dry-run=client -o yaml'],
  ['kubectl create configmap db --from-literal=db-password=walnut␣orbit', 'walnut orbit'],
  ['kubectl set env deployment/web db_password=walnut␣orbit', 'walnut orbit'],
  ['kubectl run once --env=DB_PASSWORD=walnut␣orbit', 'walnut orbit']
])('hides the credential of %s', async (command, value = 'walnutorbit') => {
  expect(await shownAfter(command, value)).toBe(HIDDEN)
})

it.each([
  [`helm upgrade web chart --set image.tag=${'a1'.repeat(16)}`, 'a1'.repeat(16)],
  [`helm upgrade web chart --set appVersion=${TOKEN}`, TOKEN],
  ['helm upgrade web chart --set db.password=walnutorbit,host=ledger', 'ledger'],
  ['helm upgrade web chart --set auth.existingSecret=ledger-login', 'ledger-login'],
  ['helm upgrade web chart --set env[0].name=COLOUR,env[0].value=walnut', 'walnut'],
  ...[
    'tolerations[0].key=dedicated',
    'affinity.nodeSelectorTerms[0].matchExpressions[0].key=kubernetes.io/arch',
    'topologySpreadConstraints[0].topologyKey=kubernetes.io/hostname',
    'env[0].valueFrom.secretKeyRef.key=database-url',
    'env[0].valueFrom.secretKeyRef.name=ledger-login',
    'env[0].valueFrom.configMapKeyRef.key=log-level',
    'auth.existingSecretKey=db-password',
    'auth.existingSecretPasswordKey=db-password',
    'auth.secretKeys.userPasswordKey=db-password',
    'volumes[0].secret.items[0].key=ledger-login',
    'volumes[0].secret.secretName=ledger-login',
    'envFromSecret=ledger-login',
    'global.imagePullSecrets[0]=ledger-login',
    'imagePullSecrets={ledger-login}',
    'tokenService.image.tag=main-Xk29dLq0pZ',
    'image.tag=aB3dE5gH7jK9mN1pQ2rS4tU'
  ].map((pair) => [`helm upgrade web chart --set ${pair}`, pair.replace(/^.*=|[{}]/g, '')]),
  ['kubectl set image deploy/web token=acme/issuer:1.2', 'acme/issuer:1.2'],
  ['kubectl create configmap app --from-literal=colour=walnut', 'walnut']
])('keeps the setting of %s', async (command, value) => {
  expect(await shownAfter(command, value)).toBe(value)
})

it('keeps a random tag in its image, unless the job has it as a credential', async () => {
  const [command, image] = [`helm upgrade web chart --set image.tag=aB3${TOKEN}`, `acme/web:aB3${TOKEN}`]
  expect(await shownAfter(command, image)).toBe(image)
  expect(await shownAfter(command, image, { API_TOKEN: `aB3${TOKEN}` })).toBe(`acme/web:${HIDDEN}`)
})
