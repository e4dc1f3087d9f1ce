import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { applying, check, define, object, shell, workload } from './build.js'
import { PLAYED } from './custom.js'

const service = (selector, targetPort = 8080, name = 'shop', more = {}) =>
  object('Service', name, { spec: { selector, ports: [{ port: 80, targetPort }], ...more } })
const WEB = { app: 'web' }
const LIVE = { app: 'web', track: 'live' }

const track = (value) => (edit) => Object.assign(edit.template.metadata.labels, { track: value })
const renamePort = (edit) => edit.app({ ports: [{ name: 'public', containerPort: 8080 }] })
const movePort = (edit) => {
  edit.app({ ports: [{ containerPort: 9090 }], readinessProbe: check({}, { port: 9090 }) })
  edit.run('exec httpd -f -p 9090 -h /www')
}
/** A Service is there from before the first rollout. */
const serving =
  (...objects) =>
  (edit, k) => {
    track('live')(edit)
    return k.apply(...objects)
  }
/** The same, with a second Deployment that has the label `track: live`. */
const besideBlue =
  (...objects) =>
  async (edit, k) => {
    const blue = workload('Deployment', 'blue')
    blue.spec.template.metadata.labels.track = 'live'
    await serving(blue, ...objects)(edit, k)
    await k.kubectl('rollout', 'status', 'deployment/blue', '--timeout=120s')
  }
/** The same, with a second Deployment whose pods can't start. */
const besideBroken = (...objects) => {
  const green = workload('Deployment', 'green')
  green.spec.template.spec.containers[0].image = 'registry.test/app:gone'
  return serving(green, ...objects)
}
const ingress = (name, port) =>
  object(
    'Ingress',
    'front',
    {
      spec: { rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name, port } } }] } }] }
    },
    'networking.k8s.io/v1'
  )
const httpRoute = (port, options) => async (k) => {
  const make = await define(k, 'gateway.networking.k8s.io/v1', 'HTTPRoute', options)
  await k.apply(make('front', { parentRefs: [{ name: 'edge' }], rules: [{ backendRefs: [{ name: 'shop', port }] }] }))
}
const inManifests = (...objects) => ({
  workloads: ['-f', 'manifests.json'],
  beforeStep: (k) => {
    writeFileSync(
      join(k.folder, 'manifests.json'),
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [workload(), ...objects] })
    )
    return k.apply(...objects)
  }
})

const broken = [
  {
    name: 'traffic-label-changed',
    base: serving(service(LIVE)),
    change: track('stable'),
    cause: 'traffic/selector',
    says: [
      /is ready, but Service `shop` now selects no pod/,
      /`track=live`.*`track=stable`/,
      /Not serving/,
      /rollout undo/
    ],
    never: [/did not roll out/, /pass between crashes/]
  },
  {
    name: 'traffic-label-changed-for-one-of-two-services',
    base: serving(service(LIVE), service(LIVE, 8080, 'admin')),
    change: (edit, k) => {
      track('stable')(edit)
      return k.apply(service({ ...WEB, track: 'stable' }, 8080, 'admin'))
    },
    // So that `admin` is older than the deploy, and no replacement for `shop`.
    before: (k) => k.sleep(4),
    cause: 'traffic/selector',
    says: [/Partly serving/, /patch service\/shop/],
    never: [/rollout undo/]
  },
  {
    name: 'traffic-label-dropped-from-a-statefulset',
    kind: 'StatefulSet',
    base: serving(service(LIVE)),
    change: (edit) => delete edit.template.metadata.labels.track,
    cause: 'traffic/selector',
    says: [/no such label/]
  },
  {
    name: 'traffic-command-breaks-the-selector',
    base: serving(service(LIVE)),
    sameImage: true,
    ...applying(service({ ...WEB, track: 'lvie' })),
    cause: 'traffic/selector',
    says: [/patch service\/shop/],
    never: [/rollout undo/, /probably not the cause/]
  },
  {
    name: 'traffic-sidecar-with-the-port-removed',
    base: (edit, k) => {
      const proxy = {
        name: 'proxy',
        image: 'registry.test/app:v1',
        command: shell('exec httpd -f -p 9000 -h /www'),
        ports: [{ containerPort: 9000 }],
        readinessProbe: check({}, { port: 9000 })
      }
      edit.template.spec.containers.push(proxy)
      return k.apply(service(WEB, 9000))
    },
    change: (edit) => edit.template.spec.containers.pop(),
    cause: 'traffic/target-port',
    says: [/container `proxy`, which had that port, is gone/, /Put container `proxy` back/],
    never: [/targetPort: /, /patch service/],
    cured: false,
    reached: false
  },
  {
    name: 'traffic-port-renamed-and-published-on-another',
    base: serving(service(WEB, 'http')),
    change: renamePort,
    command: 'kubectl -n $NS apply -f web.json -f service.json',
    files: { 'service.json': service(WEB, 'http', 'shop', { ports: [{ port: 8000, targetPort: 'http' }] }) },
    cause: 'traffic/target-port',
    says: [/targetPort: public/]
  },
  {
    name: 'traffic-command-names-a-missing-port',
    base: serving(service(WEB, 'http')),
    sameImage: true,
    ...applying(service(WEB, 'web')),
    cause: 'traffic/target-port',
    says: [/targetPort: http/],
    never: [/rollout undo/, /now call/]
  },
  {
    name: 'traffic-port-renamed',
    base: serving(service(WEB, 'http')),
    change: renamePort,
    cause: 'traffic/target-port',
    says: [/port named `http`, and the pods now call theirs `public`/]
  },
  {
    name: 'traffic-named-port-no-longer-declared',
    base: serving(service(WEB, 'http')),
    change: (edit) => edit.app({ ports: undefined }),
    cause: 'traffic/target-port',
    says: [/targetPort: 8080/]
  },
  {
    name: 'traffic-port-moved-for-two-services',
    base: serving(service(WEB), service(WEB, 8080, 'admin')),
    change: movePort,
    cause: 'traffic/target-port',
    says: [/port 8080, and the app moved to port 9090/, /patch service\/admin.*patch service\/shop/]
  }
].map((scenario) => ({ cured: true, reached: true, ...scenario }))

const warned = [
  {
    name: 'traffic-unreachable-only-warns',
    base: serving(service(WEB)),
    change: movePort,
    inputs: { 'on-unreachable': 'warn' },
    warning: 'traffic/target-port',
    reached: true,
    says: [/patch service\/shop/]
  },
  {
    name: 'traffic-new-service-has-a-typo',
    first: true,
    ...inManifests(service({ app: 'wbe' })),
    warning: 'advice/no-service-match',
    reached: true,
    says: [/`app=wbe`/]
  },
  {
    name: 'traffic-switched-to-other-pods',
    base: besideBlue(service({ track: 'live' })),
    change: track('preview'),
    warning: 'advice/no-service-match',
    says: [/goes to other pods/]
  },
  {
    name: 'traffic-service-renamed',
    base: serving(service(LIVE)),
    change: track('stable'),
    beforeStep: (k) => k.apply(service({ ...WEB, track: 'stable' }, 8080, 'store')),
    warning: 'advice/no-service-match'
  },
  {
    name: 'traffic-named-port-served-by-others',
    base: besideBlue(service({ track: 'live' }, 'http')),
    change: renamePort,
    warning: 'advice/broken-route'
  },
  {
    name: 'traffic-named-port-was-never-there',
    base: serving(service(WEB, 'web')),
    warning: 'advice/broken-route',
    reached: true
  },
  {
    name: 'traffic-exporter-was-removed-before',
    base: (edit, k) => {
      edit.template.spec.containers.push({
        name: 'exporter',
        image: 'registry.test/app:v1',
        command: shell('exec httpd -f -p 9090'),
        ports: [{ name: 'metrics', containerPort: 9090 }]
      })
      return k.apply(service(WEB, 'metrics'))
    },
    before: async (k) => {
      await k.kubectl(
        'patch',
        'deployment/web',
        '--type=json',
        '-p',
        '[{"op":"remove","path":"/spec/template/spec/containers/1"}]'
      )
      await k.kubectl('rollout', 'status', 'deployment/web', '--timeout=120s')
    },
    change: (edit) => edit.template.spec.containers.pop(),
    warning: 'advice/broken-route',
    never: [/targetPort: /, /patch service/]
  },
  {
    name: 'traffic-port-was-wrong-before',
    base: serving(service(WEB, 3000)),
    change: movePort,
    warning: 'advice/broken-route',
    reached: true
  },
  {
    name: 'traffic-app-listens-on-both-ports',
    base: serving(service(WEB)),
    change: (edit) => {
      movePort(edit)
      edit.run('httpd -p 8080 -h /www; exec httpd -f -p 9090 -h /www')
    },
    warning: 'advice/broken-route'
  },
  {
    name: 'traffic-ingress-names-another-port',
    base: serving(service(WEB), ingress('shop', { number: 8080 })),
    warning: 'advice/broken-route',
    reached: true,
    says: [/Ingress `front` sends traffic to port `8080` of Service `shop`, which has only `80`/]
  },
  {
    name: 'traffic-ingress-misspells-the-service',
    base: serving(service(WEB), ingress('shpo', { number: 80 })),
    warning: 'advice/broken-route',
    reached: true,
    says: [/`shpo`, which does not exist/]
  },
  {
    name: 'traffic-httproute-names-another-port',
    note: PLAYED,
    base: serving(service(WEB)),
    before: httpRoute(8080),
    warning: 'advice/broken-route',
    reached: true,
    says: [/HTTPRoute `front` sends traffic to port `8080`/]
  },
  {
    name: 'traffic-httproute-not-accepted',
    note: PLAYED,
    base: serving(service(WEB)),
    before: async (k) => {
      await httpRoute(80)(k)
      const conditions = [{ type: 'Accepted', status: 'False', reason: 'NotAllowedByListeners', observedGeneration: 1 }]
      const patch = JSON.stringify({ status: { parents: [{ parentRef: { name: 'edge' }, conditions }] } })
      await k.kubectl('patch', 'httproute/front', '--subresource=status', '--type=merge', '-p', patch)
    },
    warning: 'advice/broken-route',
    says: [/No Gateway accepts HTTPRoute `front`.*NotAllowedByListeners/]
  },
  {
    name: 'traffic-headless-service',
    base: serving(
      service(LIVE, 8080, 'peers', { clusterIP: 'None' }),
      service(WEB, 8080, 'all', { clusterIP: 'None' })
    ),
    change: (edit) => {
      track('stable')(edit)
      movePort(edit)
    },
    warning: 'advice/no-service-match',
    never: [/`all`/]
  }
]

const healthy = [
  {
    name: 'traffic-all-in-order',
    base: serving(service(WEB, 'http'), ingress('shop', { number: 80 }))
  },
  {
    name: 'traffic-service-follows-late',
    base: serving(service(WEB)),
    change: movePort,
    during: (k) => k.sleep(25).then(() => k.apply(service(WEB, 9090))),
    within: 35
  },
  {
    name: 'traffic-port-works-undeclared',
    base: serving(service(WEB)),
    change: (edit) => edit.app({ ports: undefined })
  },
  {
    name: 'traffic-services-that-select-nothing-by-design',
    base: serving(
      service(undefined, 8080, 'by-hand'),
      service(LIVE, 8080, 'outside', { type: 'ExternalName', externalName: 'shop.test' })
    ),
    change: (edit) => {
      track('stable')(edit)
      movePort(edit)
    }
  },
  {
    name: 'traffic-idle-colour-deployed',
    base: besideBlue(),
    change: track('preview'),
    ...inManifests(service({ app: 'blue' }))
  },
  {
    name: 'traffic-service-broken-by-an-earlier-deploy',
    base: serving(service(LIVE)),
    before: async (k) => {
      await k.kubectl(
        'patch',
        'deployment/web',
        '-p',
        '{"spec":{"template":{"metadata":{"labels":{"track":"stable"}}}}}'
      )
      await k.kubectl('rollout', 'status', 'deployment/web', '--timeout=120s')
    },
    change: track('stable')
  },
  {
    name: 'traffic-command-switches-to-blue',
    base: besideBlue(service(WEB)),
    sameImage: true,
    ...applying(service({ app: 'blue' }))
  },
  {
    name: 'traffic-command-switches-away-from-broken-pods',
    base: besideBroken(service({ app: 'green' })),
    sameImage: true,
    ...applying(service(WEB)),
    says: [/✅ `\S+\/web`/]
  },
  {
    name: 'traffic-scaled-to-zero',
    base: serving(service(LIVE)),
    change: (edit) => {
      track('stable')(edit)
      edit.spec({ replicas: 0 })
    }
  }
].map((scenario) => ({ never: [/Service|Ingress/], ...scenario }))

const switchedToBrokenPods = {
  name: 'traffic-command-switches-to-broken-pods',
  base: besideBroken(service(WEB)),
  sameImage: true,
  ...applying(service({ app: 'green' })),
  cause: 'image/not-found',
  says: [/^### .*green/]
}

export default [
  ...broken,
  switchedToBrokenPods,
  ...[...warned, ...healthy].map((scenario) => ({ status: 'succeeded', ...scenario }))
]
