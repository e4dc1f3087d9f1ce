// What `check` must say before the deploy of each scenario. test/cluster/check.test.ts holds it to that.
import { FOUND_BEFORE_THE_MERGE } from '../../src/causes/check/found.js'
import { scenarios } from '../scenarios/index.js'
import { ownScenarios } from './scenarios.js'
import { updates } from './updates.js'

/** Their cause can be found before the merge, but not in this form. */
const NEEDS_A_DEPLOY = new Set([
  // Only the app knows on which port it listens.
  'app-moved-to-another-port',
  'argo-probe-has-the-wrong-port',
  'argo-probe-in-a-deployment-has-the-wrong-port',
  'named-port-renumbered',
  'readiness-wrong-port',
  'statefulset-wrong-port',
  // An autoscaler may bring a node with that label.
  'node-selector-matches-nothing',
  // A controller decides.
  'argo-quota-has-no-room-for-the-surge-pod',
  'external-secret-not-synced',
  'flux-cannot-build',
  // The Service still leads to a pod that answers.
  'traffic-app-listens-on-both-ports',
  'traffic-named-port-served-by-others',
  'traffic-switched-to-other-pods',
  // The fault is older, and in an object that the command does not have.
  'traffic-exporter-was-removed-before',
  'traffic-httproute-names-another-port',
  'traffic-httproute-not-accepted',
  'traffic-ingress-misspells-the-service',
  'traffic-ingress-names-another-port',
  'traffic-named-port-was-never-there',
  'traffic-port-was-wrong-before'
])

/** Its `status` and `cause`. It must find each of `finds`, and may find each of `mayFind`. */
export function expectedOf({ name, status, cause, warning, also = [], isRefused }) {
  const own = [cause, warning, ...also].filter(Boolean)
  const finds = NEEDS_A_DEPLOY.has(name) ? [] : own.filter((each) => FOUND_BEFORE_THE_MERGE.includes(each))
  if (isRefused) return { status, cause, finds, mayFind: own }
  // A node may still come, so no fault of scheduling is certain.
  const fails = status === 'failed' && finds.includes(cause) && !cause.startsWith('scheduling/')
  const verdict = fails ? { status, cause } : { status: 'succeeded', cause: undefined }
  return { ...verdict, finds, mayFind: own }
}

export const checkedScenarios = [...scenarios.filter(({ replayOnly }) => !replayOnly), ...ownScenarios, ...updates]
