import { applying, fromKey, object, SERVE, untilPods } from './build.js'

// The values are marked, so that a test can look for them in recordings and reports.
const OLD = { MODE: 'private-old', QUEUE: 'private-queue' }
const NEW = { ...OLD, MODE: 'private-new' }

const settings = (data, labels, name = 'settings') => ({
  ...object('ConfigMap', name, { data }),
  metadata: { name, labels }
})
const fromEnv = (edit, name = 'settings') => edit.app({ envFrom: [{ configMapRef: { name } }] })
const asVolume = (edit) => edit.mount({ name: 'settings', configMap: { name: 'settings' } }, '/conf')
const reading =
  (how, initial = settings(OLD)) =>
  (edit, k) => {
    how(edit)
    return k.apply(initial)
  }
const later = (work) => (k) => k.sleep(4).then(() => work(k))
const changed = later((k) => k.apply(settings(NEW)))
const patched = (data) => later((k) => k.kubectl('patch', 'configmap/settings', '-p', JSON.stringify({ data })))

const needsOldMode = (edit, name) => {
  fromEnv(edit, name)
  edit.run(`case $MODE in *old) ${SERVE};; esac; echo "Error: the mode is not supported"; exit 1`)
}
const annotate = (annotations) => (edit) => Object.assign(edit.template.metadata, { annotations })

const notLoaded = [
  {
    name: 'config-in-env-changed',
    base: reading(fromEnv),
    before: changed,
    says: [/ConfigMap `settings` changed after the pods started/, /old values are still/]
  },
  {
    name: 'config-changed-by-the-command',
    base: reading(fromEnv, settings(OLD, { version: '1' })),
    before: (k) => k.sleep(4),
    ...applying(settings(NEW, { version: '2' })),
    says: [/ConfigMap `settings` \(key `MODE`\) changed/]
  },
  {
    name: 'config-in-a-subpath-changed',
    kind: 'StatefulSet',
    base: reading((edit) => {
      asVolume(edit)
      edit.app({ volumeMounts: [{ name: 'settings', mountPath: '/conf/mode', subPath: 'MODE' }] })
    }),
    before: patched({ MODE: NEW.MODE }),
    says: [/\(key `MODE`\)/, /`subPath`/, /rollout restart statefulset\/web/]
  }
].map((scenario) => ({ sameImage: true, warning: 'advice/config-not-loaded', cured: true, ...scenario }))

const loaded = [
  { name: 'config-changed-with-the-image', base: reading(fromEnv), before: changed, sameImage: false },
  { name: 'config-in-a-volume-changed', base: reading(asVolume), before: changed },
  {
    name: 'config-labelled',
    base: reading(fromEnv),
    before: later((k) => k.kubectl('label', 'configmap/settings', 'team=shop'))
  },
  {
    name: 'config-applied-with-another-label',
    base: reading(fromEnv, settings(OLD, { version: '1' })),
    before: later((k) => k.apply(settings(OLD, { version: '2' })))
  },
  {
    name: 'config-label-removed-by-the-command',
    base: reading(fromEnv, settings(OLD, { version: '1' })),
    before: (k) => k.sleep(4),
    ...applying(settings(OLD))
  },
  {
    name: 'config-key-that-is-not-read-changed',
    base: reading((edit) => edit.app({ env: [fromKey('QUEUE', 'configMap', 'settings', 'QUEUE')] })),
    before: patched({ MODE: NEW.MODE })
  }
].map((scenario) => ({ sameImage: true, never: [/`settings`/], ...scenario }))

/** Only a time says that it was written, and it would say so on every deploy. */
const onlyWritten = [
  {
    name: 'config-label-removed-by-the-deploy-before',
    base: reading(fromEnv, settings(OLD, { version: '1' })),
    before: later((k) => k.apply(settings(OLD)).then(() => k.sleep(2)))
  },
  {
    name: 'config-deleted-and-restored',
    base: reading(fromEnv),
    before: later((k) => k.kubectl('delete', 'configmap/settings'))
  }
].map((scenario) => ({
  sameImage: true,
  command: 'kubectl -n $NS apply -f settings.json -f web.json',
  files: { 'settings.json': settings(OLD) },
  clean: true,
  warning: 'advice/config-may-be-stale',
  never: [/old values are still/],
  ...scenario
}))

const failing = [
  {
    name: 'config-change-breaks-restarted-pods',
    base: reading(needsOldMode),
    before: changed,
    change: annotate({ 'kubectl.kubernetes.io/restartedAt': '2026-01-01T00:00:00Z' }),
    says: [/^### .*after a change to ConfigMap `settings`/],
    never: [/rollout undo/]
  },
  {
    name: 'config-change-breaks-a-replaced-pod',
    base: reading(needsOldMode),
    before: async (k) => {
      await changed(k)
      await k.kubectl('delete', 'pods', '-l', 'app=web')
    },
    says: [/after a change to ConfigMap `settings`/, /changed, and the pod template did not/],
    never: [/rollout undo/, /probably not the cause/]
  },
  {
    name: 'config-behind-a-checksum-changed',
    base: reading((edit) => {
      needsOldMode(edit)
      annotate({ 'checksum/config': 'aaaa1111' })(edit)
    }),
    before: patched({ MODE: NEW.MODE }),
    change: annotate({ 'checksum/config': 'bbbb2222' }),
    says: [/\+ ConfigMap settings, MODE: \(new value\)/],
    never: [/rollout undo/, /checksum\/config/]
  },
  {
    name: 'config-broken-by-the-deploy-before',
    base: reading((edit) => {
      needsOldMode(edit)
      annotate({ 'checksum/config': 'aaaa1111' })(edit)
    }),
    before: changed,
    change: annotate({ 'checksum/config': 'cccc3333' }),
    command: 'kubectl -n $NS apply -f settings.json -f web.json',
    files: { 'settings.json': settings({ ...NEW, QUEUE: 'private-other' }) },
    says: [/ConfigMap `settings` changed/],
    never: [/QUEUE/]
  },
  {
    name: 'config-behind-a-generated-name-changed',
    base: reading((edit) => needsOldMode(edit, 'settings-7g2k9hb4mt'), settings(OLD, undefined, 'settings-7g2k9hb4mt')),
    before: (k) => k.apply(settings({ MODE: NEW.MODE, QUEUE_URL: OLD.QUEUE }, undefined, 'settings-b84fd65c2h')),
    change: (edit) => fromEnv(edit, 'settings-b84fd65c2h'),
    says: [/MODE: \(new value\)/, /- ConfigMap settings, QUEUE: \(removed\)/, /QUEUE_URL: \(added\)/, /rollout undo/],
    never: [/b84fd65c2h/]
  }
].map((scenario) => ({ sameImage: true, cause: 'crash/app-error', ...scenario }))

const others = [
  {
    name: 'config-change-cures-a-crash-loop',
    base: reading(needsOldMode),
    before: async (k) => {
      await changed(k)
      await k.kubectl('delete', 'pods', '-l', 'app=web')
      await untilPods(/(CrashLoopBackOff|Error) +4 /)(k)
      await k.sleep(4)
    },
    sameImage: true,
    ...applying(settings(OLD))
  },
  {
    name: 'config-change-is-loaded-by-a-reloader',
    base: reading(fromEnv),
    before: (k) => k.sleep(4),
    sameImage: true,
    ...applying(settings(NEW)),
    command: 'kubectl -n $NS apply -f applied.json; sleep 12',
    during: (k) => k.sleep(8).then(() => k.kubectl('set', 'env', 'deployment/web', 'RELOADED=1')),
    says: [/rolled out: 1 pod/],
    never: [/Not followed/]
  }
]

const readsKey = (key) => (edit) => edit.app({ env: [fromKey('MODE', 'configMap', 'settings', key)] })

/** The pods still run, and could not start again. */
const renamedInPlace = [
  {
    name: 'old-pods-could-not-restart',
    cause: 'image/not-found',
    base: (edit, k) => {
      readsKey('mode')(edit)
      return k.apply(settings({ mode: 'live' }))
    },
    before: (k) => k.apply(settings({ MODE: 'live' })),
    change: (edit) => {
      readsKey('MODE')(edit)
      edit.app({ image: 'registry.test/app:gone' })
    },
    says: [/old pods could not start again, since ConfigMap `settings` no longer has key `mode`/],
    never: [/rollout undo/]
  },
  {
    name: 'key-renamed-under-running-pods',
    status: 'succeeded',
    warning: 'advice/config-not-loaded',
    sameImage: true,
    base: (edit, k) => {
      edit.app({ envFrom: [{ configMapRef: { name: 'settings' } }] })
      return k.apply(settings({ MODE: 'live' }))
    },
    before: (k) => k.sleep(4),
    ...applying(settings({ RUN_MODE: 'live' })),
    says: [/no longer has key `MODE`, so the pods may not start again/],
    never: [/rollout restart/]
  }
]

export default [
  ...[...notLoaded, ...loaded, ...onlyWritten, ...others].map((scenario) => ({ status: 'succeeded', ...scenario })),
  ...failing,
  ...renamedInPlace
]
