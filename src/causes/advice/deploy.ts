import { join, say } from '../../prose.js'
import type { Fault } from '../fault.js'

export function nothingDeployed(namespaces: readonly string[]): Fault {
  const where =
    namespaces.length > 0 && say` in ${namespaces.length > 1 ? say`namespaces` : say`namespace`} ${join(namespaces)}`
  return {
    cause: 'advice/nothing-rolled-out',
    title: say`No workload changed${where} while the deploy command ran, and it named none. If it deploys elsewhere, set ${'namespace'}. If it only starts a deploy, set ${'expect-image'}.`
  }
}

export function earlierStepFailed(): Fault {
  return {
    cause: 'advice/earlier-step-failed',
    title: say`An earlier step of this job failed or was cancelled, so what runs may be an earlier deploy. Read that step's log.`
  }
}
