import type { Objects, Workload, WorkloadKind } from '../kube/objects.js'
import { daemonSetLooksDone, daemonSetRollout } from './daemon-set.js'
import { deploymentLooksDone, deploymentRollout } from './deployment.js'
import { jobLooksDone, jobRollout } from './job.js'
import type { Owned, Rollout } from './rollout.js'
import { statefulSetLooksDone, statefulSetRollout } from './stateful-set.js'

interface KindRules<Subject> {
  /** What kubectl accepts besides the kind and its plural. */
  shortName?: string
  group: string
  history?: 'ReplicaSet' | 'ControllerRevision'
  /** From the status alone, which is enough to wake the poll. */
  looksDone(workload: Subject): boolean
  rollout(workload: Subject, owned: Owned): Rollout
}

export const KINDS: { [Name in WorkloadKind]: KindRules<Objects[Name]> } = {
  Deployment: {
    shortName: 'deploy',
    group: 'apps',
    history: 'ReplicaSet',
    looksDone: deploymentLooksDone,
    rollout: deploymentRollout
  },
  StatefulSet: {
    shortName: 'sts',
    group: 'apps',
    history: 'ControllerRevision',
    looksDone: statefulSetLooksDone,
    rollout: statefulSetRollout
  },
  DaemonSet: {
    shortName: 'ds',
    group: 'apps',
    history: 'ControllerRevision',
    looksDone: daemonSetLooksDone,
    rollout: daemonSetRollout
  },
  Job: { group: 'batch', looksDone: jobLooksDone, rollout: jobRollout }
}

export function rulesOf(workload: Workload): KindRules<Workload> {
  return KINDS[workload.kind]
}
