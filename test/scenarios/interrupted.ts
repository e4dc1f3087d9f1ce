// Someone scales, pauses or undoes the rollout during the wait.
import { SERVE, untilPods } from './build.js'

const missingImage = (edit) => edit.app({ image: 'registry.test/app:v9' })
const scale = (replicas) => (k) => k.kubectl('scale', 'deploy/web', `--replicas=${replicas}`)
const undo = (k) => k.kubectl('rollout', 'undo', 'deploy/web')
const whileFailing = (act) => async (k) => {
  await untilPods(/ImagePull/)(k)
  await k.sleep(10)
  await act(k)
}

export default [
  {
    name: 'scaled-to-zero-while-failing',
    change: missingImage,
    during: whileFailing(scale(0)),
    inputs: { grace: '30s' },
    cause: 'image/not-found',
    mustBeSeen: true,
    says: [/app:v9/, /scaled to 0/]
  },
  {
    name: 'scaled-to-zero-and-back-while-failing',
    change: missingImage,
    during: whileFailing(async (k) => {
      await scale(0)(k)
      await k.sleep(8)
      await scale(1)(k)
    }),
    inputs: { grace: '30s' },
    cause: 'image/not-found',
    mustBeSeen: true,
    says: [/app:v9/],
    never: [/--replicas/]
  },
  {
    name: 'scaled-to-zero-before-a-pod-was-ready',
    change: (edit) => edit.run(`sleep 40; ${SERVE}`),
    during: (k) => k.sleep(15).then(() => scale(0)(k)),
    cause: 'rollout/scaled-to-zero',
    mustBeSeen: true,
    says: [/nothing was tested/, /would pass/],
    never: [/rollout undo/, /crashes/],
    cured: true
  },
  {
    name: 'expected-image-undone-while-following',
    change: missingImage,
    during: whileFailing(undo),
    inputs: { grace: '45s', 'on-superseded': 'follow', 'expect-image': 'app:v9' },
    cause: 'rollout/rolled-back',
    says: [/app:v9/, /is not in the registry/]
  },
  {
    name: 'failing-deploy-undone-while-following',
    change: missingImage,
    during: whileFailing(undo),
    inputs: { grace: '45s', 'on-superseded': 'follow' },
    status: 'succeeded',
    warning: 'rollout/superseded',
    says: [/failed and was replaced/, /is not in the registry/]
  },
  {
    name: 'paused-after-the-last-new-pod',
    change: (edit) => edit.run(`sleep 25; ${SERVE}`),
    during: (k) => k.sleep(10).then(() => k.kubectl('rollout', 'pause', 'deploy/web')),
    status: 'succeeded',
    says: [/It is paused/]
  }
]
