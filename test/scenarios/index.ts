// Real rollouts. `npm run test:cluster` produces each on a cluster, and `npm test` replays its recording.
//
// A healthy v1 is rolled out with `base` applied, `before` runs, and then v2 is deployed with `change` applied too.
// `beforeStep` runs next, and `during` beside the step. `first` skips v1, and `sameImage` keeps its image.
// The report must have `status` (failed by default), `cause`, `reason`, `warning`, and match `says` and not `never`.
// `within` and `atLeast` bound the seconds that its replay waits.
// `reached`: after the first fix, or after the fix of the warning, each port of each Service leads to a pod that answers.
// `workloads` is what the step is given in place of the workload's name. `note` goes into the recording.
// `command` is a deploy command for the step, and `earlierStep` one that runs before it. Both find v2 in web.json, and
// with `helm` in ./chart, of which v1 is installed. `files` are written beside them.
// `mustBeSeen`: the fault leaves no trace for a step that starts later.
// `cured`: the first fix, pasted as printed, makes the rollout succeed. `afterFix` runs in between.
// `replayOnly`: its recording is one of release bb32c66, and a cluster gives another verdict.
// `git`: the step may run Git. `afterFirstSign` bounds the seconds from the first failure that Argo CD shows.
// `committed`: the files of the commit that Argo CD deploys.
// `alone`: it disturbs the node.
// `short`: part of the quick set, which needs only the two images and so runs on kind too.
import argo from './argo.js'
import command from './command.js'
import configuration from './configuration.js'
import crash from './crash.js'
import creation from './creation.js'
import custom from './custom.js'
import gitops from './gitops.js'
import healthy from './healthy.js'
import interrupted from './interrupted.js'
import kinds from './kinds.js'
import lookAlikes from './look-alikes.js'
import placement from './placement.js'
import preparation from './preparation.js'
import readiness from './readiness.js'
import reasons from './reasons.js'
import release from './release.js'
import rollout from './rollout.js'
import traffic from './traffic.js'

// A short grace saves time where the wait is not the point.
const failing = [
  ...preparation,
  ...crash,
  ...reasons,
  ...lookAlikes,
  ...readiness,
  ...placement,
  ...creation,
  ...rollout,
  ...interrupted,
  ...kinds,
  ...command,
  ...traffic,
  ...configuration,
  ...release,
  ...custom,
  ...gitops,
  ...argo
].map((scenario) => ({
  status: 'failed',
  ...scenario,
  inputs: { ...(scenario.status === 'succeeded' ? {} : { grace: '10s' }), ...scenario.inputs }
}))

export const scenarios = [...healthy.map((scenario) => ({ status: 'succeeded', ...scenario })), ...failing]
