import { answering, check, deadline, object, SERVE, shell } from './build.js'

const probe = (httpGet, rest) => (edit) => edit.app({ readinessProbe: check(rest, httpGet) })

export default [
  {
    name: 'readiness-wrong-port',
    namespace: 'shop',
    base: (edit) => edit.spec({ replicas: 3 }),
    change: probe({ port: 8081 }),
    inputs: { grace: '45s' },
    cause: 'readiness/wrong-port',
    says: [/checks port 8081, but the app's port is 8080/, /3 of 3 pods of revision 1/],
    cured: true
  },
  {
    name: 'app-moved-to-another-port',
    base: deadline(25),
    change: (edit) => edit.run('echo "Server listening on port 3000"; exec httpd -f -p 3000 -h /www'),
    cause: 'readiness/wrong-port',
    says: [/3000/],
    cured: true
  },
  {
    name: 'readiness-wrong-path',
    short: true,
    change: probe({ path: '/ready' }),
    cause: 'readiness/wrong-path',
    cured: true
  },
  {
    name: 'named-port-renumbered',
    base: probe({ port: 'http' }),
    change: (edit) => edit.app({ ports: [{ name: 'http', containerPort: 80 }] }),
    cause: 'readiness/wrong-port',
    says: [/ports\/0\/containerPort","value":8080/],
    cured: true
  },
  {
    name: 'probes-name-an-undeclared-port',
    change: (edit) => edit.app({ startupProbe: check({}, { port: 'web' }), livenessProbe: check({}, { port: 'web' }) }),
    cause: 'readiness/wrong-port',
    says: [/startup probe checks the port named `web`/, /livenessProbe\/httpGet\/port","value":"http"/],
    within: 20,
    cured: true
  },
  {
    name: 'port-renamed-under-its-probe-and-service',
    base: (edit, k) => {
      probe({ port: 'http' })(edit)
      return k.apply(
        object('Service', 'shop', { spec: { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'http' }] } })
      )
    },
    change: (edit) => edit.app({ ports: [{ name: 'public', containerPort: 8080 }] }),
    cause: 'readiness/wrong-port',
    says: [/since a Service uses that name too/, /ports\/0\/name","value":"http"/],
    within: 20,
    cured: true
  },
  {
    name: 'readiness-program-not-in-the-image',
    first: true,
    change: (edit) => edit.app({ readinessProbe: { exec: { command: ['curl', 'localhost:8080'] }, periodSeconds: 2 } }),
    cause: 'readiness/failing',
    says: [/runs `curl`, which is not in the image/]
  },
  {
    name: 'wrong-path-behind-dropped-events',
    base: deadline(50),
    change: (edit) => {
      probe({ path: '/ready' }, { periodSeconds: 1 })(edit)
      edit.run(`sleep 32; ${SERVE}`)
    },
    cause: 'readiness/wrong-path',
    cured: true
  },
  { name: 'readiness-wrong-scheme', change: probe({ scheme: 'HTTPS' }), cause: 'readiness/wrong-scheme', cured: true },
  {
    name: 'health-path-needs-a-login',
    base: deadline(25),
    change: (edit) => edit.run(answering(8080, '401 Unauthorized')),
    cause: 'readiness/rejected',
    says: [/401/]
  },
  {
    name: 'readiness-time-out-shortened',
    base: (edit) => {
      edit.spec({ progressDeadlineSeconds: 25 })
      edit.run(
        `mkdir /www/cgi-bin; printf '#!/bin/sh\\nsleep 2; echo; echo ok' >/www/cgi-bin/up; chmod +x /www/cgi-bin/up; ${SERVE}`
      )
      probe({ path: '/cgi-bin/up' }, { timeoutSeconds: 6 })(edit)
    },
    change: probe({ path: '/cgi-bin/up' }, { timeoutSeconds: 1 }),
    cause: 'readiness/timeout',
    cured: true
  },
  {
    name: 'listens-on-loopback',
    base: deadline(25),
    change: (edit) => edit.run('echo " * Running on http://127.0.0.1:8080"; exec httpd -f -p 127.0.0.1:8080 -h /www'),
    cause: 'readiness/loopback-only',
    says: [/0\.0\.0\.0/]
  },
  {
    name: 'log-about-other-ports',
    base: deadline(25),
    change: (edit) =>
      edit.run(
        'echo "metrics listening on 127.0.0.1:9090"; while sleep 2; do echo "cannot connect to 127.0.0.1:5432, retrying"; done'
      ),
    cause: 'readiness/failing',
    says: [/cannot connect to 127\.0\.0\.1:5432/]
  },
  {
    name: 'readiness-command-changed',
    change: (edit) =>
      edit.app({ readinessProbe: { httpGet: null, exec: { command: ['cat', '/tmp/up'] }, periodSeconds: 2 } }),
    cause: 'readiness/failing',
    cured: true
  },
  {
    name: 'readiness-command-fails-silently',
    change: (edit) =>
      edit.app({ readinessProbe: { httpGet: null, exec: { command: ['test', '-f', '/tmp/up'] }, periodSeconds: 2 } }),
    cause: 'readiness/failing',
    says: [/runs `?test -f \/tmp\/up`?, which keeps failing with no output/],
    cured: true
  },
  {
    name: 'readiness-gate-never-set',
    base: deadline(20),
    change: (edit) => edit.pod({ readinessGates: [{ conditionType: 'example.com/in-balancer' }] }),
    cause: 'readiness/gate'
  },
  {
    name: 'init-container-waits',
    base: deadline(20),
    change: (edit) =>
      edit.pod({
        initContainers: [
          {
            name: 'wait-for-db',
            image: 'registry.test/app:v2',
            command: shell('while sleep 2; do echo "waiting for db:$((5431+1))"; done')
          }
        ]
      }),
    cause: 'readiness/init-blocked',
    says: [/waiting for db:5432/]
  }
]
