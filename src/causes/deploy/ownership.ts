import { fixCommand, inspect } from '../../fix/command.js'
import { kubectl } from '../../kube/kubectl.js'
import { say } from '../../prose.js'
import { describe, describeField, fieldPath, isName, type Rule } from './rule.js'

export const releaseLocked: Rule = ({ text, callNamespace: namespace, helm: call }) => {
  if (!/another operation \(install\/upgrade\/rollback\) is in progress/.test(text)) return undefined
  const named = call?.release
  const release = isName(named) ? named : undefined
  const helm = (...args: string[]): string[] => ['helm', '-n', namespace, ...args]
  // Without a number, Helm goes to the revision before the pending one, which may have failed.
  const unlock =
    release &&
    call?.deployed &&
    fixCommand(
      say`Unlocks the release. Run it only when no other job is deploying. The cost: the release goes back to revision ${call.deployed}, until you deploy again.`,
      helm('rollback', release, String(call.deployed))
    )
  const commands = release
    ? [
        inspect(say`Shows which revision is pending, and since when.`, helm('history', release)),
        ...(unlock ? [unlock] : [])
      ]
    : [inspect(say`Lists the locked releases.`, helm('list', '--pending'))]
  return {
    cause: 'deploy/release-locked',
    title: say`the Helm release ${release && say`${release} `}is locked by another install, upgrade or rollback`,
    advice: say`Another job may still be running: if so, wait for it and deploy again. If it was killed, the lock stays until a ${'helm rollback'} to the revision that is ${'deployed'}. A release in ${'pending-install'} has nothing to go back to, and needs ${'helm uninstall'}, which deletes its objects. A ${'concurrency'} group keeps two jobs from deploying at once.`,
    commands: isName(namespace) ? commands : []
  }
}

const notOfThisRelease: Rule = ({ text, object, namespace }) => {
  if (!text.includes('cannot be imported into the current release')) return undefined
  const wanted = (key: string): string | undefined =>
    new RegExp(`release-${key}":? must (?:be set to|equal) "([^"]+)"`).exec(text)?.[1]
  const owner = /release-name" must equal "[^"]+": current value is "([^"]+)"/.exec(text)?.[1]
  const elsewhere = /release-namespace" must equal "[^"]+": current value is "([^"]+)"/.exec(text)?.[1]
  const isOwned = Boolean(owner ?? elsewhere)
  const annotations = ['name', 'namespace']
    .filter((key) => isName(wanted(key)))
    .map((key) => `meta.helm.sh/release-${key}=${wanted(key)}`)
  const target = `${object.kind.toLowerCase()}/${object.name}`
  const isNamed = [object.kind, object.name, namespace].every(isName)
  const cost = isOwned
    ? say`the other release can't be upgraded while its chart has this object, and uninstalling it may delete the object`
    : say`Helm then overwrites the object, and deletes it when the release is uninstalled`
  return {
    cause: 'deploy/conflict',
    title: isOwned
      ? say`${describe(object)} belongs to another Helm release${owner && say`, ${owner}`}${elsewhere && say`, in ${elsewhere}`}`
      : say`${describe(object)} already exists, and is not part of this Helm release`,
    advice: say`Check the release's name and namespace, or give the object another name in the chart. Or let this release take it over.${!isNamed && say` The cost: ${cost}.`}`,
    commands: isNamed
      ? [
          fixCommand(
            say`Gives the object to this release. Deploy again after it. The cost: ${cost}.`,
            kubectl({ namespace }, 'label', '--overwrite', target, 'app.kubernetes.io/managed-by=Helm'),
            ...(annotations.length ? [kubectl({ namespace }, 'annotate', '--overwrite', target, ...annotations)] : [])
          )
        ]
      : [],
    object
  }
}

const fieldManager: Rule = ({ text, object }) => {
  const [, manager, field] =
    /Apply failed with \d+ conflicts?: conflicts? with "([^"]+)".*?:\s(?:- )?(\.\S+)/.exec(text) ?? []
  if (!field) return undefined
  return {
    cause: 'deploy/conflict',
    title: say`${describeField(field, object)} was set by ${manager}, and this deploy has another value`,
    advice: say`If ${manager} should keep the field, as an autoscaler keeps ${'replicas'}, remove it from the manifest. Otherwise add ${'--force-conflicts'} to the command. The cost: the value that ${manager} set is overwritten.`,
    object: { ...object, field: fieldPath(field) }
  }
}

const nameInUse: Rule = ({ text }) =>
  /cannot re-?use a name that is still in use/.test(text)
    ? {
        cause: 'deploy/conflict',
        title: say`a Helm release of this name already exists`,
        advice: say`Use ${'helm upgrade --install'} in place of ${'helm install'}. It upgrades the release that exists.`
      }
    : undefined

export const alreadyExists: Rule = ({ text, object }) =>
  /" already exists/.test(text) && object.name
    ? {
        cause: 'deploy/conflict',
        title: say`${describe(object)} already exists`,
        advice: /[Hh]ook/.test(text)
          ? say`Add ${'before-hook-creation'} to the hook's ${'helm.sh/hook-delete-policy'}, so that Helm deletes the old one first.`
          : say`Use ${'kubectl apply'} in place of ${'kubectl create'}. It updates the object that exists.`,
        object
      }
    : undefined

const changedMeanwhile: Rule = ({ text, object }) =>
  text.includes('the object has been modified; please apply your changes')
    ? {
        cause: 'deploy/conflict',
        title: say`${describe(object)} has changed since this manifest was read from the cluster`,
        advice: say`If the manifest has ${'metadata.resourceVersion'}, remove it. Otherwise something else wrote the object at the same moment: deploy again.`,
        object: { ...object, field: ['metadata', 'resourceVersion'] }
      }
    : undefined

const portTaken: Rule = ({ text, object }) => {
  const [, field, port] =
    /(spec\.ports\[\d+\]\.nodePort): Invalid value: (\d+): provided port is already allocated/.exec(text) ?? []
  if (!field) return undefined
  return {
    cause: 'deploy/conflict',
    title: say`the node port ${Number(port)} of ${describe(object)} belongs to another Service`,
    advice: say`Choose another port, or remove ${'nodePort'} to be given a free one.`,
    commands: [inspect(say`Shows which Service has it.`, ['kubectl', 'get', 'services', '--all-namespaces'])],
    object: { ...object, field: fieldPath(field) }
  }
}

export const CONFLICT: Rule[] = [notOfThisRelease, fieldManager, nameInUse, changedMeanwhile, portTaken]
