import { withoutColours } from './colours.js'
import { secretOffsets } from './commands.js'
import { KnownValues } from './known-values.js'
import { shapedSecrets } from './shapes.js'
import { cover, HIDDEN, type Span } from './spans.js'
import { credentialsIn, type SpecLike, settingsOf } from './spec.js'

export { HIDDEN, type SpecLike }

/** Hiding one thing can lay bare the shape of another. The cap keeps crafted text linear. */
const MOST_PASSES = 8

export class Redactor {
  private readonly given = new KnownValues()
  private readonly learned = new KnownValues()
  private readonly credentialsBySettings = new Map<string, string[]>()

  /** Always hidden, whatever they look like. */
  hide(values: Iterable<string>): void {
    for (const value of values) this.given.add(withoutColours(value))
  }

  /** Remembers a spec's credentials, except those that merely repeat a name that the report shows anyway. */
  learn(spec: SpecLike, publicNames: string[]): void {
    const settings = settingsOf(spec)
    const key = JSON.stringify(settings)
    const credentials = this.credentialsBySettings.get(key) ?? credentialsIn(settings)
    this.credentialsBySettings.set(key, credentials)
    for (const value of credentials) {
      if (!publicNames.includes(value)) this.learned.add(value)
    }
  }

  /** For names: hides only the values given to `hide`. */
  literals(text: string): string {
    return scrub(text, (plain) => this.given.find(plain))
  }

  text(text: string): string {
    return scrub(text, (plain) => [...this.given.find(plain), ...this.learned.find(plain), ...shapedSecrets(plain)])
  }

  argv(args: readonly string[]): string[] {
    const plain = args.map(withoutColours)
    const offsets = secretOffsets(plain)
    return plain.map((arg, index) => {
      const offset = offsets[index]
      return this.text(offset === undefined ? arg : arg.slice(0, offset) + HIDDEN)
    })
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
