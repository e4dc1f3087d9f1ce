import { createCommand } from '../../fix/command.js'
import type { EnvVar } from '../../kube/env.js'
import { kubectl } from '../../kube/kubectl.js'
import type { Template } from '../../kube/objects.js'
import { type Reference, referencesOf } from '../../kube/references.js'
import { accountOf } from '../../kube/template.js'
import { fromLog, join, type Prose, say, words } from '../../prose.js'
import { ACCOUNT_FIELD, append, patch, restore, restoreFields } from '../fixes.js'
import type { AppEvidence, Check } from './evidence.js'
import { mountFields } from './mounts.js'
import { restoreVariable, sourceOf, variableChanged } from './variables.js'

const LOGIN_NAME = /PASS|PWD|USER|TOKEN|SECRET|KEY|CRED|AUTH|CERT|TLS|SSL|UR[LI]|DSN/i
const PLAIN_VERB = /^(get|list|watch|create|update|patch|delete)$/
/** Access to these leads to more access, and a line in a log is too little to print a command for that. */
const SENSITIVE = /secrets|serviceaccounts|roles|rolebindings|exec|attach|proxy|ephemeral|certificate|webhook|policies/
const RUNS_CODE = /^(pods|deployments|statefulsets|daemonsets|replicasets|replicationcontrollers|jobs|cronjobs)$/

/** For a login, a cloud identity or a certificate. */
export function changedCredentials(evidence: AppEvidence): Check | undefined {
  const account = changedAccount(evidence)
  if (account && evidence.error.reason === 'cloud-credentials') return account
  const check = changedVariable(evidence) ?? changedSource(evidence)
  return check ?? (account && evidence.error.reason === 'auth-refused' ? { ...account, unsure: true } : undefined)
}

function changedAccount(evidence: AppEvidence): Check | undefined {
  const { good, workload } = evidence
  if (!good || accountOf(good.template) === accountOf(workload.template)) return undefined
  const [earlier, now] = [accountOf(good.template), accountOf(workload.template)]
  return {
    detail: say`, and this deploy changed its service account from ${earlier} to ${now}`,
    ...patch(
      evidence,
      restore(evidence, [ACCOUNT_FIELD]),
      say`Use service account ${earlier} again, or give ${now} the same access.`,
      say`Restores the service account, and keeps the rest of this deploy.`
    )
  }
}

function changedVariable(evidence: AppEvidence): Check | undefined {
  const { stated, before } = evidence
  const suspects = [...(stated.env ?? []), ...(before?.env ?? [])].filter(
    ({ name, valueFrom }) => (valueFrom?.secretKeyRef || LOGIN_NAME.test(name)) && variableChanged(evidence, name)
  )
  const restorable = suspects.filter(({ name }) => before?.env?.some((each) => each.name === name))
  const [variable] = restorable.filter(({ valueFrom }) => valueFrom?.secretKeyRef).concat(restorable)
  if (!variable) return undefined
  const { name } = variable
  const now = stated.env?.find((each) => each.name === name)
  const source = now && sourceOf(now)
  // A user name and its password must go back together.
  const earlier = before?.env?.filter((each) => restorable.some((suspect) => suspect.name === each.name)) ?? []
  const fix = earlier.every(({ valueFrom }) => valueFrom)
    ? patch(
        evidence,
        earlier.map((each) => append(evidence.field('env'), each)),
        say`Take ${join(earlier.map(withSource), ', and ')}, as the last good revision did.`,
        say`Restores where the values come from, and keeps the rest of this deploy.`
      )
    : { ...restoreVariable(evidence, name), commands: [], edits: [] }
  return {
    unsure: !variable.valueFrom,
    detail: source
      ? say`, and this deploy takes ${name} from ${source}`
      : say`, and this deploy ${words(now ? 'changed' : 'removed')} ${name}`,
    ...fix,
    advice: say`${fix?.advice}${source && say` Or correct ${source}, which may end in a line break.`}`
  }
}

function withSource(variable: EnvVar): Prose {
  return say`${variable.name} from ${sourceOf(variable) ?? say`its pod`}`
}

/** A Secret that is loaded whole or mounted. An authority's certificate can be in a ConfigMap too. */
function changedSource(evidence: AppEvidence): Check | undefined {
  const { good, workload, before, stated, error } = evidence
  if (!good || !before) return undefined
  const sourcesIn = (template: Template, mounts = stated.volumeMounts): Reference[] =>
    referencesOf(template).filter(({ store, namePath: [, list, name, field] }) =>
      list === 'volumes'
        ? (store === 'Secret' || error.reason === 'tls') && mounts?.some((mount) => mount.name === name)
        : store === 'Secret' && name === stated.name && field === 'envFrom'
    )
  const now = sourcesIn(workload.template)
  const gone = sourcesIn(good.template, before.volumeMounts ?? []).find(
    ({ name }) => !now.some((each) => each.name === name)
  )
  if (!gone) return undefined
  const successor = now.find(({ namePath }) => namePath.join() === gone.namePath.join())
  const kind = words(gone.store)
  const [, list, volume = ''] = gone.namePath
  const whole = list === 'volumes' ? mountFields(evidence, volume) : [evidence.field('envFrom')]
  const fields = successor ? [gone.namePath] : whole
  return {
    detail: successor
      ? say`, and this deploy replaced ${kind} ${gone.name} with ${successor.name}`
      : say`, and this deploy no longer gives it ${kind} ${gone.name}`,
    ...restoreFields(
      evidence,
      fields,
      say`the ${words(list === 'volumes' ? 'volume with' : 'reference to')} ${kind} ${gone.name}`
    )
  }
}

export function missingRole(evidence: AppEvidence): Check | undefined {
  const { error, workload, pod } = evidence
  const account = accountOf(pod)
  // The log is the app's own text, so it may ask only for the pod's own account.
  if (error.access?.user !== `system:serviceaccount:${workload.namespace}:${account}`) return undefined
  const { verb, resource, group, namespace } = error.access
  const problem = say`is not allowed to ${fromLog(`${verb} ${resource}`, 'do what it needs')} in the Kubernetes API`
  const swapped = changedAccount(evidence)
  if (swapped) return { problem, ...swapped }
  const check = { problem, detail: say` as service account ${account}`, fields: [ACCOUNT_FIELD] }
  const [plural = '', part] = resource.split('/')
  const isSafe =
    PLAIN_VERB.test(verb) &&
    /^[a-z\d./-]+$/.test(`${resource}${group}`) &&
    !SENSITIVE.test(resource) &&
    (namespace ?? workload.namespace) === workload.namespace &&
    (/^(get|list|watch)$/.test(verb) || (namespace !== undefined && !RUNS_CODE.test(plural)))
  if (!isSafe)
    return {
      ...check,
      advice: say`If the app should have this access, bind service account ${account} to a role that allows it. It reaches far, so no command is given.`
    }
  const role = namespace ? 'role' : 'clusterrole'
  const name = [...(namespace ? [] : [workload.namespace]), workload.name, verb, resource.replace('/', '-')].join('-')
  const rule = [`--verb=${verb}`, `--resource=${plural}${group && `.${group}`}${part ? `/${part}` : ''}`]
  const subject = `--serviceaccount=${workload.namespace}:${account}`
  const steps = [
    kubectl(workload, 'create', role, name, ...rule),
    kubectl(workload, 'create', `${role}binding`, name, `--${role}=${name}`, subject)
  ]
  const scope = namespace ? say`a Role` : say`a ClusterRole, which holds in every namespace,`
  return {
    ...check,
    advice: say`Add ${scope} that allows just that, and bind it to ${account}. Every pod with this service account gets it. The app may then ask for more.`,
    commands: [createCommand(say`Creates the role and its binding.`, ...steps)],
    usesLog: true
  }
}
