export interface ImageName {
  registry: string
  repository: string
  tag?: string
  digest?: string
}

export function parseImage(image: string): ImageName {
  const [named = '', digest] = image.split('@')
  const colon = named.lastIndexOf(':')
  const tagged = colon > named.lastIndexOf('/')
  const repository = tagged ? named.slice(0, colon) : named
  const [host = '', ...path] = repository.split('/')
  const registry = path.length && /[.:]|^localhost$/.test(host) ? host : 'docker.io'
  return { registry, repository, tag: tagged ? named.slice(colon + 1) : undefined, digest }
}

/** `app:v1` for `registry.example/team/app:v1`. */
export function shortImage(image: string): string {
  return image.slice(image.lastIndexOf('/') + 1).replace(/(@sha256:\w{12})\w+$/, '$1…')
}

export function hasMutableTag(image: string): boolean {
  const { tag = 'latest', digest } = parseImage(image)
  return !digest && /^(latest|main|master|dev|develop|staging|prod|production|stable|edge|nightly)$/.test(tag)
}
