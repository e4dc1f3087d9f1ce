export const SERVE = 'exec httpd -f -p 8080 -h /www'

/** A healthy workload, in the shape most people write. */
export function workload(kind = 'Deployment', name = 'web') {
  const labels = { app: name }
  const app = {
    name: 'app',
    image: 'registry.test/app:v1',
    ports: [{ name: 'http', containerPort: 8080 }],
    readinessProbe: check()
  }
  const template = {
    metadata: { labels: { ...labels } },
    spec: { terminationGracePeriodSeconds: 1, containers: [app] }
  }
  if (kind === 'Job') {
    template.spec.restartPolicy = 'Never'
    delete app.readinessProbe
    return { apiVersion: 'batch/v1', kind, metadata: { name }, spec: { backoffLimit: 1, template } }
  }
  const spec = { selector: { matchLabels: labels }, template }
  if (kind !== 'DaemonSet') spec.replicas = 1
  if (kind === 'StatefulSet') spec.serviceName = name
  if (kind === 'Rollout') spec.strategy = { canary: {} }
  return { apiVersion: kind === 'Rollout' ? 'argoproj.io/v1alpha1' : 'apps/v1', kind, metadata: { name }, spec }
}

export const check = (rest = {}, httpGet = {}) => ({
  httpGet: { path: '/healthz', port: 8080, ...httpGet },
  periodSeconds: 2,
  ...rest
})
export const shell = (script) => ['sh', '-c', script]
export const object = (kind, name, rest = {}, apiVersion = 'v1') => ({ apiVersion, kind, metadata: { name }, ...rest })
export const fromKey = (name, store, holder, key) => ({
  name,
  valueFrom: { [`${store}KeyRef`]: { name: holder, key } }
})

/** Handles for editing a workload. Each edit is a call, so that scenarios read as a list of changes. */
export function editor(subject) {
  const { template } = subject.spec
  const [app] = template.spec.containers
  return {
    template,
    app: (fields) => Object.assign(app, fields),
    pod: (fields) => Object.assign(template.spec, fields),
    spec: (fields) => Object.assign(subject.spec, fields),
    run: (script) => Object.assign(app, { command: shell(script) }),
    mount: (volume, mountPath, rest) => {
      template.spec.volumes = [volume]
      app.volumeMounts = [{ name: volume.name, mountPath, ...rest }]
    }
  }
}

export const deadline = (seconds) => (edit) => edit.spec({ progressDeadlineSeconds: seconds })

/** A script that answers every connection to `port` with that status line. */
export const answering = (port, status) =>
  `printf '#!/bin/sh\\nread line; printf "HTTP/1.1 ${status}\\\\r\\\\nContent-Length: 0\\\\r\\\\nConnection: close\\\\r\\\\n\\\\r\\\\n"; sleep 1' >/tmp/reply; chmod +x /tmp/reply; exec nc -ll -p ${port} -e /tmp/reply`

export const untilPods = (pattern) => async (k) => {
  for (let tries = 0; tries < 60 && !pattern.test(await k.kubectl('get', 'pods')); tries++) await k.sleep(2)
}

/** Gives a function that makes objects of the kind. `view` is whether the step may read them. */
export async function define(k, apiVersion, kind, { view = true, status = true, shortNames } = {}) {
  const [group, version] = apiVersion.split('/')
  const plural = `${kind.toLowerCase()}s`
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  const versions = [{ name: version, served: true, storage: true, schema, subresources: status ? { status: {} } : {} }]
  const spec = { group, scope: 'Namespaced', names: { kind, plural, shortNames }, versions }
  const definition = object('CustomResourceDefinition', `${plural}.${group}`, { spec }, 'apiextensions.k8s.io/v1')
  if (group.endsWith('.k8s.io'))
    definition.metadata.annotations = { 'api-approved.kubernetes.io': 'unapproved, a test' }
  await k.must('kubectl', ['apply', '--server-side', '-f', '-'], JSON.stringify(definition))
  await k.sleep(1)
  await k.kubectl('wait', '--for=condition=Established', `crd/${plural}.${group}`)
  if (view) {
    await k.kubectl('create', 'role', plural, '--verb=list,watch', `--resource=${plural}.${group}`)
    await k.kubectl('create', 'rolebinding', plural, `--role=${plural}`, `--serviceaccount=${k.namespace}:default`)
  }
  return (name, spec = {}) => object(kind, name, { spec }, apiVersion)
}

/** For a scenario whose deploy command applies just this object. */
export const applying = (item) => ({ command: 'kubectl -n $NS apply -f applied.json', files: { 'applied.json': item } })
