// Constructed: each status follows its operator's API documentation.
import { describe, expect, test } from 'vitest'
import { customFields } from '../src/kube/custom.js'
import { parseReadyCheck } from '../src/kube/status/ready-when.js'
import { statusOf } from '../src/kube/status/status.js'
import { readSettings } from '../src/settings/settings.js'

/** From `Type=Status:Reason@generation`. */
const having = (...texts) => ({
  conditions: texts.map((text) => {
    const [, type, status, reason, generation] = /^(.+?)=(\w+)(?::(\w+))?(?:@(\d))?$/.exec(text)
    return { type, status, reason, observedGeneration: generation }
  })
})

/** At generation 2. */
function read(name, status, { spec = undefined, checks = undefined } = {}) {
  const [kind, ...group] = name.split('.')
  const type = { kind, group: group.join('.'), plural: 'things', checks }
  return customFields({ metadata: { generation: 2 }, spec, status }, type, 'shop')
}

test.for([
  ['no-status', {}],
  ['no-status', { conditions: [] }],
  ['unclear', { observedGeneration: 2 }],
  ['unclear', { conditions: 'none' }],
  ['unclear', having('Stalled=False')],
  ['ready', { conditions: [{ type: 'Ready', status: true }], observedGeneration: '2' }],
  ['outdated', { ...having('Ready=True'), observedGeneration: 1 }],
  ['outdated', having('Ready=True@1')],
  ['outdated', { ...having('Stalled=True'), observedGeneration: 1 }],
  ['not-ready', having('Ready=Unknown')],
  ['not-ready', having('Ready=True', 'Reconciling=True')],
  ['not-ready', having('Ready=True', 'Synced=False')],
  ['not-ready', { ...having('Ready=False@2'), observedGeneration: -1 }],
  ['ready', having('Ready=True', 'BackupSucceeded=False')],
  ['unclear', { ...having('Ready=True'), state: 'error' }],
  ['stalled', having('Ready=False', 'Stalled=True')],
  ['stalled', having('Succeeded=False')],
  ['ready', having('Available=True', 'Degraded=False', 'Progressing=True:NewReplicaSetAvailable')],
  ['not-ready', having('Available=True', 'Progressing=True')],
  ['not-ready', having('Available=True', 'Degraded=True')],
  ['not-ready', having('AllReplicasReady=False', 'NoWarnings=True')],
  ['not-ready', having('NotReady=True')],
  ['unclear', having('CertificateIssued=True')],
  ['ready', { phase: 'Running' }],
  ['ready', { health: { status: 'Healthy' } }],
  ['not-ready', { phase: 'Creating' }],
  ['not-ready', { state: 'CONFIG_ERROR' }],
  ['not-ready', { ready: false }],
  ['not-ready', { phase: 'Ready', error: 'no such bucket' }],
  ['stalled', { phase: 'Failed' }],
  ['outdated', { phase: 'Failed', observedGeneration: 1 }],
  ['unclear', { phase: 'Bespoke' }],
  ['ready', { replicas: 3, readyReplicas: 3 }],
  ['not-ready', { replicas: 3, readyReplicas: 2, phase: 'Running' }],
  ['not-ready', { desiredReplicas: 3 }],
  ['not-ready', { members: [{ state: 'Up' }, { state: 'Down' }] }],
  ['ready', { phase: 'Ready', history: [{ phase: 'Failed' }] }],
  ['not-ready', { parents: [having('Accepted=True'), having('Accepted=False')] }]
])('one of an unknown kind is %s with the status %j', ([expected, status]) => {
  expect(statusOf(read('Queue.broker.test', status)).is).toBe(expected)
})

const GATEWAY = 'gateway.networking.k8s.io'

test.for([
  ['Backup.broker.test', 'not-ready', { phase: 'Running' }],
  ['Certificate.cert-manager.io', 'not-ready', having('Ready=True', 'Issuing=True')],
  ['Certificate.cert-manager.io', 'stalled', having('Stalled=True')],
  ['Certificate.cert-manager.io', 'stalled', having('Ready=False', 'Issuing=False:Failed')],
  ['Certificate.cert-manager.io', 'unclear', having('Ready=True', 'Issuing=False:Failed')],
  [`Gateway.${GATEWAY}`, 'not-ready', having('Accepted=True')],
  [
    `Gateway.${GATEWAY}`,
    'not-ready',
    { ...having('Accepted=True', 'Programmed=True'), listeners: [having('ResolvedRefs=False')] }
  ],
  [`HTTPRoute.${GATEWAY}`, 'ready', { parents: [having('Accepted=True@2', 'ResolvedRefs=True@2')] }],
  [`HTTPRoute.${GATEWAY}`, 'outdated', { parents: [having('Accepted=True@1')] }],
  [`HTTPRoute.${GATEWAY}`, 'stalled', { parents: [having('Accepted=False:NotAllowedByListeners')] }],
  ['ExternalSecret.external-secrets.io', 'not-ready', { refreshTime: 'now' }],
  ['Bucket.s3.aws.upbound.io', 'not-ready', having('Synced=True')],
  ['Bucket.s3.aws.upbound.io', 'not-ready', having('Ready=True', 'Synced=False')],
  ['Provider.pkg.crossplane.io', 'ready', having('Installed=True', 'Healthy=True')],
  ['ProviderConfig.aws.upbound.io', 'unclear', undefined],
  ['ProviderConfigUsage.aws.upbound.io', 'unclear', undefined],
  ['Operation.ops.crossplane.io', 'ready', having('Synced=True', 'ValidPipeline=True', 'Succeeded=True')],
  ['Operation.ops.crossplane.io', 'not-ready', having('Synced=True', 'Succeeded=Unknown:PipelineRunning')],
  ['Operation.ops.crossplane.io', 'stalled', having('Synced=True', 'Succeeded=False:PipelineError')],
  ['CronOperation.ops.crossplane.io', 'ready', having('Synced=True', 'Scheduling=True:ScheduleActive')],
  ['CronOperation.ops.crossplane.io', 'not-ready', having('Synced=True', 'Scheduling=False:ScheduleInvalid')],
  ['WatchOperation.ops.crossplane.io', 'not-ready', having('Synced=True', 'Watching=False:WatchFailed')],
  ['SealedSecret.bitnami.com', 'ready', having('Synced=True')],
  ['ApplicationSet.argoproj.io', 'ready', having('ErrorOccurred=False', 'ResourcesUpToDate=True')],
  ['ApplicationSet.argoproj.io', 'not-ready', having('ResourcesUpToDate=True', 'RolloutProgressing=True')],
  ['ControllerConfiguration.promoter.argoproj.io', 'unclear', undefined],
  ['NodePool.karpenter.sh', 'ready', having('Ready=True', 'NodeRegistrationHealthy=Unknown')],
  ['WasmPlugin.extensions.istio.io', 'unclear', undefined],
  ['Service.serving.knative.dev', 'stalled', having('Ready=False:RevisionFailed')],
  ['ScaledObject.keda.sh', 'ready', having('Ready=True', 'Active=False')],
  ['ScaledObject.keda.sh', 'not-ready', having('Ready=True', 'Fallback=True')],
  ['GitRepository.source.toolkit.fluxcd.io', 'stalled', having('Ready=False', 'Stalled=True')],
  ['Prometheus.monitoring.coreos.com', 'not-ready', having('Available=Degraded', 'Reconciled=True')],
  ['ServiceMonitor.monitoring.coreos.com', 'unclear', undefined],
  [
    'KafkaConnector.kafka.strimzi.io',
    'not-ready',
    { ...having('Ready=True'), connectorStatus: { tasks: [{ state: 'FAILED' }] } }
  ],
  ['KafkaTopic.kafka.strimzi.io', 'unclear', having('Unmanaged=True')],
  ['KafkaTopic.kafka.strimzi.io', 'not-ready', having('ReconciliationPaused=True')],
  ['Kafka.kafka.strimzi.io', 'stalled', having('NotReady=True:InvalidResourceException')],
  ['Cluster.postgresql.cnpg.io', 'ready', { ...having('Ready=True'), phase: 'Cluster in healthy state' }],
  ['Cluster.postgresql.cnpg.io', 'not-ready', { ...having('Ready=True'), phase: 'Upgrading cluster' }],
  ['Cluster.postgresql.cnpg.io', 'not-ready', { phase: 'Cluster has incomplete or invalid image catalog' }],
  ['Cluster.postgresql.cnpg.io', 'stalled', { phase: 'Cluster is unrecoverable and needs manual intervention' }],
  ['FieldExport.services.k8s.aws', 'unclear', { conditions: [] }],
  ['FieldExport.services.k8s.aws', 'not-ready', having('ACK.Recoverable=True')],
  ['IAMRoleSelector.services.k8s.aws', 'unclear', undefined],
  ['AdoptedResource.services.k8s.aws', 'ready', having('ACK.Adopted=True')],
  ['Bucket.s3.services.k8s.aws', 'stalled', having('ACK.Terminal=True')],
  ['SQLInstance.sql.cnrm.cloud.google.com', 'not-ready', having('Ready=False:DependencyInvalid')],
  ['Vault.keyvault.azure.com', 'stalled', { conditions: [{ type: 'Ready', status: 'False', severity: 'Error' }] }],
  ['Vault.keyvault.azure.com', 'not-ready', { conditions: [{ type: 'Ready', status: 'False', severity: 'Warning' }] }]
])('a %s is %s with the status %j', ([name, expected, status]) => {
  expect(statusOf(read(name, status)).is).toBe(expected)
})

test('the entry of a parent that a route no longer names does not count', () => {
  const status = { parents: [having('Accepted=False@1'), having('Accepted=True@2')] }
  const withParents = (...parentRefs) => statusOf(read(`HTTPRoute.${GATEWAY}`, status, { spec: { parentRefs } })).is
  expect([withParents({}), withParents({}, {})]).toEqual(['ready', 'outdated'])
})

test('values that a status repeats from the spec are not kept', () => {
  const status = {
    phase: 'Ready',
    password: 'tangerine',
    lastSpec: { state: 'tangerine' },
    users: [{ token: 'tangerine' }]
  }
  expect(JSON.stringify(read('Queue.broker.test', status, { spec: { password: 'tangerine' } }))).not.toContain(
    'tangerine'
  )
})

describe('ready-when', () => {
  const status = {
    ...having('Bound=True', 'Ready=False'),
    broker: { link: 'open', 'a.b': 1 },
    nodes: [{ up: true }, { up: false }]
  }
  const judged = (text, own = status) =>
    statusOf(read('Queue.broker.test', own, { spec: { password: 'tangerine' }, checks: [parseReadyCheck(text)] }))

  test.for([
    ['condition=bound', 'ready'],
    ['--for=condition=Ready=false', 'ready'],
    ['condition=Ready', 'not-ready'],
    ['condition=Missing=False', 'not-ready'],
    ['jsonpath={.status.broker.link}=open', 'ready'],
    [`jsonpath='{.status.broker.link}'="open"`, 'ready'],
    ['jsonpath={.status.broker.link}=Open', 'not-ready'],
    ['jsonpath={.status.broker.a\\.b}=1', 'ready'],
    ['jsonpath={.status.broker}', 'ready'],
    ['jsonpath={.status.constructor}', 'not-ready'],
    ['jsonpath={.status.nodes[0].up}=true', 'ready'],
    ['jsonpath={.status.nodes[*].up}=true', 'not-ready'],
    ['jsonpath={.status.conditions[?(@.type=="Bound")].status}=True', 'ready']
  ])('with %s it is %s', ([text, expected]) => {
    expect(judged(text).is).toBe(expected)
  })

  test('a status that is about an earlier spec does not count', () => {
    expect(judged('condition=Bound', { ...status, observedGeneration: 1 }).is).toBe('outdated')
  })

  test('a value from the spec is never shown', () => {
    expect(judged('jsonpath={.spec.password}=other').condition.status).toBe('(another value)')
  })

  test('takes lines as people save them', () => {
    const { names } = readSettings({ 'ready-when': '# ours\r\n- Queue/orders  condition=Bound \r\n\r\n' }).selection
    expect(names.custom).toMatchObject([{ word: 'queue', name: 'orders', check: { label: 'Bound' } }])
  })

  test.for([
    'queue/orders',
    'queue condition=Bound',
    'deploy/web condition=Available',
    'queue/orders delete',
    'queue/orders jsonpath={.status..phase}=Bound',
    'queue/orders jsonpath={.status.phase}==Bound'
  ])('%j is refused with an example', (line) => {
    expect(() => readSettings({ 'ready-when': line })).toThrow('queue/orders jsonpath={.status.phase}=Bound')
  })
})
