import type { Causes } from '../cause.js'

export const CREATE = {
  'create/quota': {
    certainty: 'likely',
    waits: '`grace`; the deadline once the quota has room again',
    sign: 'A ResourceQuota refuses the pod',
    fix: "The last good revision's resources, `maxSurge: 0` where an old pod is in the way, or both: whichever fits the quota"
  },
  'create/limit-range': {
    certainty: 'certain',
    sign: 'A LimitRange refuses the pod, or its default limit is below a request',
    fix: 'The nearest value that it allows, or a limit equal to the request'
  },
  'create/pod-security': {
    certainty: 'certain',
    sign: "The namespace's Pod Security level refuses the pod",
    fix: 'The settings that the level requires, on the pod or on its containers'
  },
  'create/security-context-constraint': {
    certainty: 'likely',
    sign: 'No security context constraint of OpenShift allows the pod',
    fix: "Remove the user and group IDs that OpenShift assigns, or the last good revision's security settings"
  },
  'create/admission-denied': {
    certainty: 'likely',
    sign: 'A webhook or an admission policy refuses the pod',
    fix: 'What its message says'
  },
  'create/webhook-unreachable': {
    certainty: 'possible',
    sign: 'The API server cannot call an admission webhook',
    fix: 'Fix the webhook'
  },
  'create/missing-service-account': {
    certainty: 'likely',
    sign: 'The service account does not exist',
    fix: "The last good revision's account, or create it"
  },
  'create/missing-class': {
    certainty: 'likely',
    sign: 'The PriorityClass or RuntimeClass does not exist',
    fix: "The last good revision's class"
  },
  'create/replica-set': {
    certainty: 'likely',
    sign: '`ReplicaSetCreateError`',
    fix: 'What its message says; for a quota on ReplicaSets, a shorter history'
  },
  'create/refused': {
    certainty: 'likely',
    sign: 'Pod creation is refused for any other reason',
    fix: 'What the message says'
  }
} as const satisfies Causes
