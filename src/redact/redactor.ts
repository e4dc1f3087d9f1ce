import { withoutColours } from './colours.js'
import { commonSpellingsOf, spellingsOf } from './encodings.js'
import { KnownValues, withLines } from './known-values.js'
import { secretOffsets } from './patterns/commands.js'
import { vendorSecrets } from './patterns/vendors.js'
import { secretPartsOf, secretPartsOfVariable } from './secret-data.js'
import { shapedSecrets } from './shapes.js'
import { cover, HIDDEN, type Span } from './spans.js'
import { credentialsIn, type SpecLike, settingsOf } from './spec.js'

export const REDACTOR_PATTERNS = { shortWord: /^[a-z]{1,8}$/i }

export { HIDDEN, type SpecLike }

/** Hiding one thing can lay bare the shape of another. The cap keeps crafted text linear. */
const MOST_PASSES = 8
/** Of a long file, the whole and this many lines are looked for in every encoding. */
const MOST_PARTS_ENCODED = 200

export class Redactor {
  private readonly given = new KnownValues()
  private readonly learned = new KnownValues()
  /** From Secrets and the job's environment. A short word of these may also be the start of an ordinary one. */
  private readonly likely = new KnownValues(REDACTOR_PATTERNS.shortWord)
  private readonly publicWords = new Set<string>()
  private readonly images = new Set<string>()
  private readonly variables = new Set<string>()
  private lastPublicNames?: readonly string[]
  private readonly credentialsBySettings = new Map<string, string[]>()

  /** Always hidden, whatever they look like. */
  hide(values: Iterable<string>): void {
    for (const value of values) for (const part of withLines(withoutColours(value))) this.given.add(part)
  }

  /**
   * Takes the decoded values of Secrets. Switches, ports and ordinary words stay readable, and so do `publicNames`
   * and the names in any spec that is learned, earlier or later.
   */
  hideSecretData(values: readonly string[], publicNames: readonly string[] = []): void {
    this.keep(publicNames)
    for (const value of new Set(values)) this.addLikely(secretPartsOf(value))
  }

  /** Hides the values that look like credentials, by name or by shape. The same things stay readable. */
  hideEnvironment(env: Readonly<Record<string, string | undefined>>): void {
    for (const [name, value = ''] of Object.entries(env)) this.hideVariable(name, value)
  }

  hideVariable(name: string, value: string): void {
    // Each call of a deploy command brings the whole environment again.
    const variable = `${name}=${value}`
    if (!this.variables.has(variable)) this.addLikely(secretPartsOfVariable(name, value))
    this.variables.add(variable)
  }

  /** An image or a tag may look like a credential. It stays readable, unless it is known to be one. */
  keepImages(images: readonly string[]): void {
    for (const image of images) if (!vendorSecrets(image).length) this.images.add(image)
  }

  /** Remembers a spec's credentials, except those that merely repeat a name that the report shows anyway. */
  learn(spec: SpecLike, publicNames: string[]): void {
    const settings = settingsOf(spec)
    this.keep(publicNames)
    for (const name of settings.secretNames) this.publicWords.add(name)
    const key = JSON.stringify(settings)
    const credentials = this.credentialsBySettings.get(key) ?? credentialsIn(settings)
    this.credentialsBySettings.set(key, credentials)
    for (const value of credentials) {
      if (!publicNames.includes(value)) for (const part of withLines(value)) this.learned.add(part)
    }
  }

  /** For names: hides only the values given to `hide`. */
  literals(text: string): string {
    return scrub(text, (plain) => this.given.find(plain))
  }

  text(text: string): string {
    return scrub(text, (plain) => this.find(plain))
  }

  argv(args: readonly string[]): string[] {
    const plain = args.map(withoutColours)
    const offsets = secretOffsets(plain)
    return plain.map((arg, index) => {
      const offset = offsets[index]
      return this.text(offset === undefined ? arg : arg.slice(0, offset) + HIDDEN)
    })
  }

  /** One pass over a text that has no colours. */
  find(plain: string): Span[] {
    const likely = this.likely.find(plain).filter((span) => !this.publicWords.has(plain.slice(...span)))
    const guessed = [...this.learned.find(plain), ...shapedSecrets(plain)]
    return [...this.given.find(plain), ...likely, ...guessed.filter((span) => !this.images.has(plain.slice(...span)))]
  }

  private addLikely(parts: readonly string[]): void {
    for (const [index, part] of parts.entries())
      this.likely.add(part, index < MOST_PARTS_ENCODED ? spellingsOf : commonSpellingsOf)
  }

  private keep(names: readonly string[]): void {
    // Thousands of specs come with the same list.
    if (names === this.lastPublicNames) return
    this.lastPublicNames = names
    for (const name of names) for (const word of [name, ...name.split(/[.-]/)]) this.publicWords.add(word)
  }
}

function scrub(text: string, find: (plain: string) => Span[]): string {
  let current = text
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const plain = withoutColours(current)
    const covered = cover(plain, find(plain))
    if (covered === current) break
    current = covered
  }
  return current
}
