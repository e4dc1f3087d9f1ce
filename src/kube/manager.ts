import { RELEASE_ANNOTATION } from './custom.js'
import type { Metadata } from './objects.js'
import type { WorkloadObject } from './resources.js'

/** The tool that will write the workload again, whatever is patched by hand. */
export type Manager =
  | { tool: 'Helm'; name: string; namespace: string }
  | { tool: 'Argo CD'; name?: string }
  | { tool: 'Flux'; name: string; namespace: string; source: 'kustomization' | 'helmrelease' }

export function helmReleaseOf({ metadata }: { metadata: Metadata }): string | undefined {
  return metadata.annotations?.[RELEASE_ANNOTATION]
}

export function managerOf(workload: WorkloadObject): Manager | undefined {
  const { labels = {}, annotations = {}, managedFields = [], namespace } = workload.metadata
  // Flux comes first, since it installs charts with Helm's annotations.
  for (const [group, source] of [
    ['helm', 'helmrelease'],
    ['kustomize', 'kustomization']
  ] as const) {
    const name = labels[`${group}.toolkit.fluxcd.io/name`]
    if (name)
      return { tool: 'Flux', name, namespace: labels[`${group}.toolkit.fluxcd.io/namespace`] ?? namespace, source }
  }
  const application =
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ?? labels['argocd.argoproj.io/instance']
  if (application || managedFields.some(({ manager }) => manager?.startsWith('argocd'))) {
    return { tool: 'Argo CD', name: (application ?? labels['app.kubernetes.io/instance'])?.replace('_', '/') }
  }
  const release = helmReleaseOf(workload)
  if (release)
    return { tool: 'Helm', name: release, namespace: annotations['meta.helm.sh/release-namespace'] ?? namespace }
  return undefined
}
