import { InputError } from '../errors.js'
import { join, type Prose, say } from '../prose.js'
import { Collection } from './manifests/collection.js'
import { findFiles, type Matches, type StandardInput } from './manifests/files.js'
import { chooseRoots, NotRendered } from './manifests/kustomize/choose.js'
import { Kustomizations, renamingField, withIncluded } from './manifests/kustomize/kustomization.js'
import { locate } from './manifests/kustomize/locate.js'
import { type RenderOptions, render } from './manifests/kustomize/render.js'
import type { ManifestObject, NamedObject } from './manifests/objects.js'
import { declarationsOf, Reader } from './manifests/reader.js'

export type { ManifestObject, NamedObject }

export interface Manifests {
  /** Those that run pods. */
  objects: ManifestObject[]
  /** Every other object with a literal name. */
  others: NamedObject[]
  warnings: Prose[]
}

export interface ManifestOptions extends RenderOptions {
  stdin?: StandardInput
  /** No other input names a workload, so the run can't go on without one from here. */
  isOnlySelection?: boolean
}

const MOST_FILES_LISTED = 5

/** Reads the given files, folders and globs, and renders their kustomizations. `-` is standard input, and `!` excludes. */
export async function readManifests(
  patterns: string[],
  cwd: string,
  options: ManifestOptions = {}
): Promise<Manifests> {
  const matches = await findFiles(patterns, cwd)
  const reader = new Reader(cwd, options.stdin)
  const found = await readRendered(matches, cwd, options).catch((error: unknown) => {
    if (error instanceof NotRendered) return error
    throw error
  })
  if (found instanceof NotRendered) return readUnrendered(matches, reader, found, options)

  const { collection, plain, unlisted, cutShort } = found
  await addFiles(collection, plain, reader)
  // Then the kustomization is only for configuration, and the workloads beside it are applied in another way.
  if (!collection.hasFollowable) await addFiles(collection, unlisted.splice(0), reader)
  return {
    objects: collection.objects,
    others: collection.others,
    warnings: [...(unlisted.length ? [leftOut(unlisted)] : []), ...cutShort.map(onlyFirstDocument)]
  }
}

async function readRendered(
  matches: Matches,
  cwd: string,
  options: RenderOptions
): Promise<{ collection: Collection; plain: string[]; unlisted: string[]; cutShort: string[] }> {
  const kustomizations = new Kustomizations(new Reader(cwd))
  const { roots, plain, unlisted } = await chooseRoots(matches, kustomizations)
  const collection = new Collection()
  for (const root of roots) {
    const { command, output } = await render(root, cwd, options)
    try {
      for (const rendered of declarationsOf(command, output)) {
        const { file, relocate } = locate(rendered, root)
        if (!matches.excluded.has(file)) collection.add(rendered, relocate)
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      throw new NotRendered(say`What kustomize renders can't be followed.`, error.sentence)
    }
  }
  const listed = new Set(roots.flatMap(withIncluded).flatMap(({ mentioned }) => mentioned))
  return { collection, plain, unlisted, cutShort: [...kustomizations.cutShort].filter((file) => listed.has(file)) }
}

/** The files as they are written name the right workloads, unless a kustomization renames them. */
async function readUnrendered(
  matches: Matches,
  reader: Reader,
  { reason, advice }: NotRendered,
  options: ManifestOptions
): Promise<Manifests> {
  const refusal = (consequence: Prose): InputError =>
    new InputError('input/invalid', say`${reason} ${advice} ${consequence}`)
  const collection = new Collection()
  for (const file of matches.files) {
    const renaming = await renamingField(file, matches, reader)
    if (renaming) {
      throw refusal(
        say`The files can't be taken as written, since ${file} sets ${renaming}, unless you add ${`!${file}`}.`
      )
    }
  }
  await addFiles(collection, matches.files, reader).catch((error: unknown) => {
    throw error instanceof InputError
      ? refusal(say`The files can't be taken as written either. ${error.sentence}`)
      : error
  })
  if (options.isOnlySelection && !collection.objects.length) throw refusal(say`As written, the files hold no workload.`)
  const warning = say`${reason} ${advice} For now the files are taken as written, which may miss a workload.`
  return { objects: collection.objects, others: collection.others, warnings: [warning] }
}

async function addFiles(collection: Collection, files: readonly string[], reader: Reader): Promise<void> {
  for (const file of files) {
    for (const declaration of declarationsOf(file, await reader.text(file))) collection.add(declaration)
  }
}

function leftOut(files: readonly string[]): Prose {
  const more = files.length > MOST_FILES_LISTED && say` and ${files.length - MOST_FILES_LISTED} more`
  return say`The workloads in ${join(files.slice(0, MOST_FILES_LISTED))}${more} are not followed, since no rendered kustomization lists them. In ${'manifests'}, name such a file to follow it, or exclude it with ${'!'}.`
}

function onlyFirstDocument(file: string): Prose {
  return say`kustomize reads only the first document of ${file}, since its lines end in CR alone. The others are neither applied nor followed. Save the file with LF or CRLF line ends.`
}
