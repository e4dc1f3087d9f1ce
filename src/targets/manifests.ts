import { documentsOf } from './manifests/documents.js'
import { findFiles, readText, type StandardInput } from './manifests/files.js'
import { refuseIfItRenames } from './manifests/kustomization.js'
import { MAX_TOTAL_BYTES } from './manifests/limits.js'
import { type ManifestObject, objectsIn } from './manifests/objects.js'

export type { ManifestObject }

/** The objects that run pods in the given files, folders and globs. `-` is standard input, and `!` excludes. */
export async function readManifests(patterns: string[], cwd: string, stdin?: StandardInput): Promise<ManifestObject[]> {
  const objects = new Map<string, ManifestObject>()
  let bytesLeft = MAX_TOTAL_BYTES
  for (const file of await findFiles(patterns, cwd)) {
    const { text, bytes } = await readText(file, cwd, bytesLeft, stdin)
    bytesLeft -= bytes
    refuseIfItRenames(file, text)
    for (const document of documentsOf(file, text)) {
      for (const object of objectsIn(document)) {
        // The last definition of an object is the one that `kubectl apply` leaves in the cluster.
        objects.set([object.apiVersion, object.kind, object.namespace, object.name].join(' '), object)
      }
    }
  }
  return [...objects.values()]
}
