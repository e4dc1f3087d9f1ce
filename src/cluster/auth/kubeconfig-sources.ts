import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { isScalar, parseDocument, visit } from 'yaml'
import { AccessError, InputError, type UserError } from '../../errors.js'
import { type Prose, say } from '../../prose.js'

export interface KubeconfigSource {
  text: string
  /** Names the source in messages, without quoting it. */
  label: Prose
  /** Where its relative paths start. */
  folder: string
  file?: string
}

const TOP_LEVEL_KEY = /\b(apiVersion|clusters|contexts|users|current-context)("\s*:|:\s)/
const BASE64 = /^[\w+/=\s-]+$/

/** Unlike kubectl, never falls back on localhost or a pod's service account: that would be the runner's own cluster. */
export function findKubeconfigs(given: string | undefined, env: NodeJS.ProcessEnv): KubeconfigSource[] {
  const home = env.HOME || env.USERPROFILE
  if (given?.trim()) return interpret(given, say`the ${'kubeconfig'} setting`, home)
  if (env.KUBECONFIG?.trim()) return interpret(env.KUBECONFIG, say`the ${'KUBECONFIG'} variable`, home)

  const homeFile = home && path.join(home, '.kube', 'config')
  if (homeFile && existsSync(homeFile)) return [fromFile(homeFile)]
  throw noKubeconfig(
    say`No kubeconfig was found: ${'kubeconfig'} and ${'KUBECONFIG'} are empty, and ${'~/.kube/config'} does not exist.`
  )
}

export function noKubeconfig(sentence: Prose): UserError {
  return new AccessError('access/no-kubeconfig', sentence, {
    advice: say`Log in to the cluster in an earlier step, or set ${'kubeconfig'} to a path, the file's text, or that text in base64. A secret that doesn't exist, or that a fork may not read, arrives empty.`
  })
}

/** As kubectl does: an issuer that rotates refresh tokens has revoked the old one, and later steps need the new. */
export function saveRefreshToken({ file }: KubeconfigSource, old: string, next: string): void {
  if (!file) return
  try {
    const document = parseDocument(fromFile(file).text, { logLevel: 'error', uniqueKeys: false })
    visit(document, {
      Pair(_, { key, value }) {
        if (String(key) === 'refresh-token' && isScalar(value) && value.value === old) value.value = next
      }
    })
    writeFileSync(file, document.toString({ lineWidth: 0 }))
  } catch {
    // A read-only kubeconfig must not stop this run, which has its token.
  }
}

function interpret(value: string, label: Prose, home: string | undefined): KubeconfigSource[] {
  if (TOP_LEVEL_KEY.test(value)) return [{ text: value, label, folder: process.cwd() }]

  const paths = value.trim().split(path.delimiter).filter(Boolean)
  const files = paths.map((each) => expandHome(each, home)).filter((file) => existsSync(file))
  if (files.length > 0) return files.map(fromFile)

  const decoded = BASE64.test(value) ? legacyHookDecode(Buffer.from(value, 'base64')) : ''
  if (TOP_LEVEL_KEY.test(decoded)) return [{ text: decoded, label, folder: process.cwd() }]

  if (paths.every(isSurelyPath)) throw noKubeconfig(say`There is no file at ${value.trim()}, which ${label} names.`)
  throw new InputError(
    'input/invalid',
    say`The value of ${label} is not the path of a file, a kubeconfig's text, or that text in base64; it is not shown, as it may hold a credential.`
  )
}

function expandHome(file: string, home: string | undefined): string {
  return home && /^~[/\\]/.test(file) ? path.join(home, file.slice(2)) : file
}

/** Anything else may be a token, or a scrap of a kubeconfig, and must not be quoted. */
function isSurelyPath(value: string): boolean {
  const plain = value.length < 260 && /^([a-z]:)?[\w .~$@{}/\\-]+$/i.test(value) && !/[a-z\d]{32}/i.test(value)
  const couldBeBase64 = /^[a-z\d/]{32,}$/i.test(value) && /[A-Z]/.test(value) && /\d/.test(value)
  return plain && !couldBeBase64 && /^([a-z]:|~|\.{0,2})[/\\]|^\$|(\.(ya?ml|json|conf)|config)$/i.test(value)
}

function fromFile(file: string): KubeconfigSource {
  try {
    const text = legacyHookDecode(readFileSync(file))
    return { text, file, label: say`${file}`, folder: path.dirname(path.resolve(file)) }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    throw new InputError(
      'input/invalid',
      say`The kubeconfig ${file} must be a readable file, but reading it gave ${code}.`
    )
  }
}
