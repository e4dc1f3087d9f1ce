import path from 'node:path'
import { InputError, type UserError } from '../../errors.js'
import { type Prose, say, words } from '../../prose.js'
import type { KubeconfigSource } from './kubeconfig-sources.js'

/** One mapping of a kubeconfig. Its errors name the key at fault and never the value. */
export class Section {
  private readonly fields: Record<string, unknown>

  constructor(
    value: unknown,
    private readonly source: KubeconfigSource,
    private readonly place = ''
  ) {
    if (value != null && (typeof value !== 'object' || Array.isArray(value))) throw this.invalid('', 'a YAML mapping')
    this.fields = (value ?? {}) as Record<string, unknown>
  }

  raw(key: string): unknown {
    return this.fields[key] ?? undefined
  }

  keys(): string[] {
    return Object.keys(this.fields)
  }

  text(key: string): string | undefined {
    const value = this.raw(key)
    if (value !== undefined && typeof value !== 'string') throw this.invalid(key, 'a string')
    return value || undefined
  }

  requiredText(key: string): string {
    const value = this.text(key)
    if (!value) throw this.invalid(key, 'set')
    return value
  }

  flag(key: string): boolean {
    const value = this.raw(key) ?? false
    if (typeof value !== 'boolean') throw this.invalid(key, 'true or false')
    return value
  }

  /** A path, resolved against the folder of the kubeconfig that holds it. */
  file(key: string): string | undefined {
    const value = this.text(key)
    return value && path.resolve(this.source.folder, value)
  }

  texts(key: string): string[] {
    const values = this.list(key)
    if (!values.every((value) => typeof value === 'string')) throw this.invalid(key, 'a list of strings')
    return values
  }

  section(key: string): Section {
    return new Section(this.raw(key), this.source, this.placeOf(key))
  }

  sections(key: string): Section[] {
    return this.list(key).map((value, index) => new Section(value, this.source, `${this.placeOf(key)}[${index}]`))
  }

  invalid(key: string, expected: string): UserError {
    const place = this.placeOf(key)
    const subject: Prose = place ? say`${place}` : say`the top level`
    return new InputError('input/invalid', say`In ${this.source.label}, ${subject} must be ${words(expected)}.`)
  }

  private list(key: string): unknown[] {
    const value = this.raw(key) ?? []
    if (!Array.isArray(value)) throw this.invalid(key, 'a list')
    return value
  }

  private placeOf(key: string): string {
    return [this.place, key].filter(Boolean).join('.')
  }
}
