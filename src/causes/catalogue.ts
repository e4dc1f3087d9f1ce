/** How long a fault may last before it ends the wait. */
export type Patience = 'none' | 'grace' | 'deadline'

export interface CauseEntry {
  /** Absent where the cause is a verdict or a warning, and never waited on. */
  patience?: Patience
  /** Where the wait differs from what `patience` says. */
  waits?: string
  sign: string
  cure: string
}

const CRASH_LOOP = 'Four exits, and `grace` since the first'
const CHANGED_PROBE = "`grace` if this revision's change to the probe explains it, else the deadline"
const SURGE = 'Where an old pod is in the way, `maxSurge: 0`'

export const CAUSES = {
  'image/not-found': {
    patience: 'grace',
    sign: 'The registry has no such tag or repository',
    cure: 'Push the image or correct its name'
  },
  'image/unauthorized': {
    patience: 'grace',
    sign: 'The registry answers 401 or 403. Some answer so for a missing repository too, and the report then says both',
    cure: "The last good revision's `imagePullSecrets`, or a valid pull secret"
  },
  'image/rate-limited': {
    patience: 'deadline',
    sign: 'The registry answers 429',
    cure: 'Pull with credentials, or from a mirror'
  },
  'image/registry-unreachable': {
    patience: 'deadline',
    sign: 'A DNS, TLS, network or 5xx error during the pull',
    cure: "Correct the host, or the nodes' route to it"
  },
  'image/invalid-name': {
    patience: 'none',
    sign: 'The reference does not parse, as with a variable that was not filled in',
    cure: 'The name in lower case where that is all, else correct it'
  },
  'image/wrong-platform': {
    patience: 'none',
    waits: 'At once. As a crash loop where only the log says so',
    sign: "No manifest for the node's platform, or `exec format error`",
    cure: "Build for the nodes' platform"
  },
  'image/never-pull': {
    patience: 'none',
    sign: '`imagePullPolicy: Never`, and the node lacks the image',
    cure: '`imagePullPolicy: IfNotPresent`'
  },

  'config/missing-secret': {
    patience: 'grace',
    sign: 'A Secret named in env or a volume does not exist',
    cure: "The last good revision's name, or create it"
  },
  'config/missing-configmap': {
    patience: 'grace',
    sign: 'A ConfigMap named in env or a volume does not exist',
    cure: "The last good revision's name or an existing name that this one misspells, or create it"
  },
  'config/missing-key': {
    patience: 'grace',
    sign: 'The Secret or ConfigMap lacks a key named in env or a volume',
    cure: "The last good revision's key or a ConfigMap's key that this one misspells, or add it"
  },
  'config/runs-as-root': {
    patience: 'none',
    sign: "`runAsNonRoot`, and the image's user is root or not a number",
    cure: "The last good revision's `runAsUser`, or 65532 as a guess"
  },
  'config/memory-unit': {
    patience: 'none',
    sign: 'A memory limit under 1 MiB, such as `128m`, on a pod that has not started',
    cure: 'The same number in `Mi`'
  },

  'crash/app-error': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: 'The container exits with an error, and no rule below explains it',
    cure: 'What its log says; the rollback meanwhile'
  },
  'crash/cannot-start': {
    patience: 'none',
    waits: 'At once where the runtime says so, else as a crash loop',
    sign: 'No such executable, no permission, or a script with CRLF line ends',
    cure: "The last good revision's `command`, or mend the image"
  },
  'crash/out-of-memory': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: "`OOMKilled`, or the runtime's own out-of-memory error. Exit 137 alone counts only if this revision lowered the limit",
    cure: "The last good revision's limit, or double as a guess"
  },
  'crash/exits-zero': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: 'A container that should stay up exits 0, and no probe killed it',
    cure: "The last good revision's `command`, or run in the foreground"
  },
  'crash/read-only-filesystem': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: 'The lines that explain the crash name a read-only file system, and the spec makes it so',
    cure: 'An `emptyDir` at the refused path'
  },
  'crash/liveness-probe': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: 'The kubelet killed the container for its liveness probe, whatever the exit code',
    cure: 'The port, path or time-out that works, else a five-minute `startupProbe`'
  },
  'crash/startup-probe': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: 'The kubelet killed the container for its startup probe',
    cure: 'The port, path or time-out that works, else a larger budget'
  },
  'crash/hook-failed': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: 'The `postStart` hook failed',
    cure: "The last good revision's hook"
  },
  'crash/service-link': {
    patience: 'grace',
    waits: CRASH_LOOP,
    sign: 'The app fails to parse a `tcp://` address that Kubernetes injected for a Service',
    cure: '`enableServiceLinks: false`'
  },

  'readiness/wrong-port': {
    patience: 'deadline',
    waits: CHANGED_PROBE,
    sign: "The probe's port refuses, and the log, the declared ports or the last good revision give another",
    cure: 'That port'
  },
  'readiness/wrong-path': {
    patience: 'deadline',
    waits: CHANGED_PROBE,
    sign: 'The probe gets 404',
    cure: "The last good revision's path"
  },
  'readiness/wrong-scheme': {
    patience: 'deadline',
    waits: CHANGED_PROBE,
    sign: 'The probe speaks HTTPS to an HTTP port, or the reverse',
    cure: 'The other scheme'
  },
  'readiness/rejected': {
    patience: 'deadline',
    waits: CHANGED_PROBE,
    sign: 'The probe gets 400, 401 or 403',
    cure: "The last good revision's probe, or let the path through"
  },
  'readiness/timeout': {
    patience: 'deadline',
    waits: CHANGED_PROBE,
    sign: 'No answer within `timeoutSeconds`',
    cure: "The last good revision's time-out, or a longer one as a guess"
  },
  'readiness/loopback-only': {
    patience: 'deadline',
    sign: 'The probe is refused, and the log says that the app listens on that port of 127.0.0.1 only',
    cure: 'Listen on 0.0.0.0'
  },
  'readiness/gate': {
    patience: 'deadline',
    sign: 'The containers are ready and a readiness gate is not',
    cure: 'Look at the controller that owns the gate'
  },
  'readiness/init-blocked': {
    patience: 'deadline',
    sign: 'An init container keeps running',
    cure: 'What its log says that it waits for'
  },
  'readiness/failing': {
    patience: 'deadline',
    waits: CHANGED_PROBE,
    sign: 'The probe fails in any other way',
    cure: "What the log says, or the last good revision's probe if it changed"
  },

  'scheduling/insufficient-resources': {
    patience: 'grace',
    sign: 'No node has room for the requests',
    cure: "The last good revision's resources, or more nodes"
  },
  'scheduling/no-surge-headroom': {
    patience: 'grace',
    sign: "Too little CPU or memory, with requests no larger than the serving revision's",
    cure: '`maxSurge: 0`, or more nodes'
  },
  'scheduling/node-selector': {
    patience: 'grace',
    sign: 'No node matches the selector or node affinity; also a DaemonSet whose new selector leaves it no node',
    cure: "The last good revision's selector"
  },
  'scheduling/taint': {
    patience: 'grace',
    sign: 'The nodes that could take the pod have a taint that it does not tolerate',
    cure: "The last good revision's tolerations"
  },
  'scheduling/anti-affinity': {
    patience: 'grace',
    sign: 'Pod anti-affinity rules out every node',
    cure: `The last good revision's rules. ${SURGE}`
  },
  'scheduling/topology-spread': {
    patience: 'grace',
    sign: 'A spread constraint rules out every node',
    cure: `The last good revision's constraints. ${SURGE}`
  },
  'scheduling/host-port': {
    patience: 'grace',
    sign: 'The `hostPort` is taken on every node',
    cure: `The last good revision's ports. ${SURGE}`
  },
  'scheduling/gated': {
    patience: 'deadline',
    sign: 'The pod has scheduling gates',
    cure: 'Look at the controller that owns the gate'
  },
  'scheduling/unschedulable': {
    patience: 'grace',
    waits: '`grace`; the deadline where no scheduler has answered',
    sign: 'Any other refusal: cordoned nodes, pod affinity, volume zones, an unknown `schedulerName`',
    cure: "The last good revision's setting, if it changed"
  },

  'create/quota': {
    patience: 'grace',
    waits: '`grace`; the deadline once the quota has room again',
    sign: 'A ResourceQuota refuses the pod',
    cure: "The last good revision's resources, `maxSurge: 0` where an old pod is in the way, or both: whichever fits the quota"
  },
  'create/limit-range': {
    patience: 'none',
    sign: 'A LimitRange refuses the pod',
    cure: 'The nearest value that it allows'
  },
  'create/pod-security': {
    patience: 'none',
    sign: "The namespace's Pod Security level refuses the pod",
    cure: 'The settings that the level asks for'
  },
  'create/admission-denied': {
    patience: 'grace',
    sign: 'A webhook or an admission policy refuses the pod',
    cure: 'What its message asks for'
  },
  'create/webhook-unreachable': {
    patience: 'deadline',
    sign: 'The API server cannot call an admission webhook',
    cure: 'Mend the webhook'
  },
  'create/missing-service-account': {
    patience: 'grace',
    sign: 'The service account does not exist',
    cure: "The last good revision's account, or create it"
  },
  'create/missing-class': {
    patience: 'grace',
    sign: 'The PriorityClass or RuntimeClass does not exist',
    cure: "The last good revision's class"
  },
  'create/replica-set': {
    patience: 'grace',
    sign: '`ReplicaSetCreateError`',
    cure: 'What its message says; for a quota on ReplicaSets, a shorter history'
  },
  'create/refused': {
    patience: 'grace',
    sign: 'Pod creation is refused for any other reason',
    cure: 'What the message says'
  },

  'volume/missing-claim': {
    patience: 'grace',
    sign: 'The claim does not exist, or is being deleted',
    cure: "The last good revision's claim or an existing name that this one misspells, or create it"
  },
  'volume/unbound-claim': {
    patience: 'grace',
    waits: '`grace` once provisioning has failed, else the deadline',
    sign: 'The claim has no volume',
    cure: "What the claim's events say"
  },
  'volume/held-by-old-pod': {
    patience: 'grace',
    waits: '`grace` while an old pod of this workload holds it, else the deadline',
    sign: 'A `Multi-Attach` error, or a ReadWriteOncePod claim in use',
    cure: '`maxSurge: 0`'
  },
  'volume/mount-failed': {
    patience: 'deadline',
    sign: 'Any other failure to attach or mount',
    cure: "The last good revision's volume, if it changed"
  },

  'node/sandbox-failed': {
    patience: 'deadline',
    sign: "The node cannot set up the pod's network or sandbox",
    cure: 'Mend the node or its network'
  },
  'node/evicted': {
    patience: 'deadline',
    waits: '`grace` after three evictions, else the deadline',
    sign: 'New pods are evicted',
    cure: "The last good revision's storage limits, where the pod broke its own"
  },
  'node/rejected': {
    patience: 'deadline',
    waits: '`grace` after three rejections, else the deadline',
    sign: 'The kubelet refuses new pods',
    cure: "The last good revision's `nodeName`, resources or sysctls"
  },
  'node/not-ready': {
    patience: 'deadline',
    sign: "The pod's node is not ready, or does not pick the pod up",
    cure: 'Mend or replace the node'
  },

  'rollout/deadline-too-short': {
    sign: 'A warning on a pass: the controller gave up, or a step took over 80% of its deadline',
    cure: 'The `progressDeadlineSeconds` that the report gives'
  },
  'rollout/timeout-too-short': {
    sign: '`timeout` ran out while new pods were starting without a fault',
    cure: 'Remove `timeout`, or set what the report gives'
  },
  'rollout/paused': {
    patience: 'none',
    sign: 'A paused Deployment with work to do, or a suspended Job',
    cure: 'Resume it'
  },
  'rollout/old-pods-terminating': {
    patience: 'deadline',
    waits: "The pod's grace period, and then the deadline",
    sign: 'New pods wait for an old one to stop',
    cure: 'Handle SIGTERM, or shorten `terminationGracePeriodSeconds`'
  },
  'rollout/stale-pod': {
    patience: 'grace',
    waits: '`grace`; the deadline if the old pod may only be slow',
    sign: 'A broken old pod holds up a StatefulSet, or the strategy is `OnDelete`',
    cure: 'Delete that pod, or use `RollingUpdate`'
  },
  'rollout/superseded': { sign: 'Another template replaced the one being followed', cure: 'See `on-superseded`' },
  'rollout/rolled-back': {
    patience: 'grace',
    sign: 'The revision before the current one carries `expect-image`, and its pods left failure events',
    cure: 'The next finding, which is drawn from those events'
  },
  'rollout/not-deployed': {
    sign: '`expect-image` or `expect-annotation` did not arrive in time',
    cure: 'Look at the tool that should apply it'
  },
  'rollout/deleted': { patience: 'none', sign: 'The workload was deleted during the wait', cure: 'Deploy it again' },
  'rollout/sidecar-holds-job': {
    patience: 'deadline',
    waits: '`grace` for an injected or well-known sidecar, else the deadline',
    sign: "A Job's work has ended, and another container keeps its pod running",
    cure: 'Make it a native sidecar'
  },
  'rollout/unknown': {
    patience: 'deadline',
    sign: 'No rule explains the stall or the failure',
    cure: 'The report gives the raw evidence'
  },

  'access/no-kubeconfig': {
    sign: 'No kubeconfig was given or found',
    cure: 'Set `kubeconfig`, or log in to the cluster in an earlier step'
  },
  'access/unreachable': {
    sign: 'The API server did not answer',
    cure: "Check the address, and the runner's route to it"
  },
  'access/unauthorized': {
    sign: 'The credentials were refused, or their plugin failed',
    cure: 'Renew them, or install the plugin'
  },
  'access/forbidden': { sign: 'A read that the verdict needs is not allowed', cure: 'The Role that the report prints' },
  'input/invalid': {
    sign: 'An input, kubeconfig or manifest is not in the form expected',
    cure: 'The form that the report gives'
  },
  'input/no-match': {
    sign: 'A name, selector, release or path matches nothing',
    cure: 'The near misses that the report lists'
  },

  'advice/nothing-rolled-out': {
    sign: 'The revision is older than this run',
    cure: 'Change the pod template with each deploy'
  },
  'advice/zero-replicas': {
    sign: 'No pod is wanted, so nothing was tested',
    cure: "Scale up, or check a DaemonSet's selector"
  },
  'advice/mutable-tag': { sign: 'An image has no tag, or one such as `latest`', cure: 'Tag images with the commit' },
  'advice/no-readiness-probe': { sign: 'No container has a readiness probe', cure: 'Add one' },
  'advice/no-service-match': {
    sign: 'A Service selected the old pods and selects none of the new',
    cure: 'Put the label back, or change the Service'
  }
} as const satisfies Record<string, CauseEntry>

export type CauseId = keyof typeof CAUSES

export function entryOf(cause: CauseId): CauseEntry {
  return CAUSES[cause]
}
