import { join, type Prose, say } from '../../prose.js'
import type { Fault } from '../fault.js'

const MOST_NAMED = 5

function some(names: readonly string[]): Prose {
  return say`${join(names.slice(0, MOST_NAMED))}${names.length > MOST_NAMED && say` and ${names.length - MOST_NAMED} more`}`
}

export function nothingDeployed(namespaces: readonly string[], onlyDryRun = false): Fault {
  const cause = 'advice/nothing-rolled-out'
  if (onlyDryRun)
    return {
      cause,
      title: say`It only rendered manifests or tried them, and wrote nothing. To deploy, remove ${'--dry-run'}, or apply what it renders.`
    }
  const where =
    namespaces.length > 0 && say` in ${namespaces.length > 1 ? say`namespaces` : say`namespace`} ${some(namespaces)}`
  return {
    cause,
    title: say`No workload changed${where} while the deploy command ran, and kubectl and Helm wrote none. If another tool deploys elsewhere, set ${'namespace'}. If it only starts a deploy, set ${'expect-image'}.`
  }
}

export function notWritten(workloads: readonly string[]): Fault {
  return {
    cause: 'advice/not-checked',
    title: say`No call of the command wrote ${some(workloads)}, and nothing changed there while it ran. What is healthy is an earlier deploy. Check which files the command applies, and where.`
  }
}

export function notChecked({ kind, name, reason }: { kind: string; name: string; reason: Prose }): Fault {
  return { cause: 'advice/not-checked', title: say`${`${kind}/${name}`} may be failing: ${reason}` }
}

export function onlyFallback({ kind, name, reason }: { kind: string; name: string; reason: Prose }): Fault {
  return {
    cause: 'advice/not-checked',
    title: say`${`${kind}/${name}`} may not have this change: ${reason}`,
    advice: say`The failed call's error is in the job's log.`
  }
}

export function notRecorded(): Fault {
  return {
    cause: 'advice/not-checked',
    title: say`Not all that the command did was recorded: it made too many calls, a manifest was too large, or it left a write running. Workloads of that part may not have been checked.`
  }
}

export function noPodsLeft(): Fault {
  return {
    cause: 'advice/not-checked',
    title: say`This deploy left no pods running, so nothing serves and nothing was checked.`
  }
}

export function droppedFields(fields: readonly string[]): Fault {
  const [field, it] = fields.length > 1 ? [say`fields`, say`them`] : [say`field`, say`it`]
  return {
    cause: 'advice/dropped-field',
    title: say`Kubernetes does not know the ${field} ${some(fields)}, and dropped ${it}. Check the spelling and the indentation.`
  }
}

export function earlierStepFailed(): Fault {
  return {
    cause: 'advice/earlier-step-failed',
    title: say`An earlier step of this job failed or was cancelled, so what runs may be an earlier deploy. Read that step's log.`
  }
}
