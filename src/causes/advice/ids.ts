import type { Causes } from '../cause.js'

export const ADVICE = {
  'advice/nothing-rolled-out': {
    repeats: 'advice',
    sign: 'The revision is older than this run',
    fix: 'Change the pod template with each deploy'
  },
  'advice/earlier-step-failed': {
    sign: 'The workloads are healthy, but an earlier step of the job failed',
    fix: "Read that step's log, or give its command to `deploy`"
  },
  'advice/not-checked': {
    sign: "The `deploy` command did not write a named workload, wrote one where the step can't look, fell back on other content after a failed write, left no pods, or was not recorded whole",
    fix: 'Correct what it applies, or give the job `view` there'
  },
  'advice/dropped-field': {
    sign: 'The API server warned of a field that it does not know, and dropped it. Helm 3 goes on after that',
    fix: 'Correct its spelling or its indentation'
  },
  'advice/zero-replicas': {
    repeats: 'unchecked',
    sign: 'No pod is wanted, so nothing was tested',
    fix: "Scale up, or check a DaemonSet's selector"
  },
  'advice/awaits-promotion': {
    repeats: 'unchecked',
    sign: 'An Argo Rollout is healthy so far, and paused until a person promotes it',
    fix: 'Promote it'
  },
  'advice/still-rolling-out': {
    repeats: 'unchecked',
    sign: 'The wait ended while an Argo Rollout that `workloads` does not name was going through its steps without a fault',
    fix: 'To wait for all of its steps, name it and remove `timeout`'
  },
  'advice/mutable-tag': {
    repeats: 'advice',
    sign: 'An image has no tag, or one such as `latest`',
    fix: 'Tag images with the commit'
  },
  'advice/no-readiness-probe': {
    repeats: 'advice',
    sign: 'No container has a readiness probe',
    fix: 'Add one'
  },
  'advice/config-not-loaded': {
    sign: 'A ConfigMap or a Secret that the pods read through env or `subPath` changed in this deploy, after they started',
    fix: 'Restart the pods. For good: a generated name, or a checksum annotation'
  },
  'advice/config-may-be-stale': {
    repeats: 'advice',
    sign: 'Such a ConfigMap was written before this deploy, or made anew, after the pods started. Whether a value changed is not known',
    fix: 'If one did, restart the pods'
  },
  'advice/no-service-match': {
    sign: 'A Service of this deploy selects no pod, or one that selected the old pods selects none of the new, short of `traffic/selector`',
    fix: 'Restore the label, or change the Service'
  },
  'advice/broken-route': {
    sign: "A Service's port may lead to no port of the pods, or an Ingress or HTTPRoute names a Service or port that is not there",
    fix: 'The port or the name that exists'
  }
} as const satisfies Causes
