import { unescape as percentDecode } from 'node:querystring'
import type { Credential } from './credentials.js'
import type { Section } from './section.js'

/** Every credential seen so far. Replaced ones stay, since they may still be valid. */
export class Secrets {
  private readonly values = new Set<string>()

  all(): string[] {
    return [...this.values]
  }

  addUser(user: Section): void {
    const provider = user.section('auth-provider').section('config')
    const plugin = user.section('exec')
    for (const key of ['token', 'password', 'client-key-data']) this.add(user.text(key))
    for (const key of ['id-token', 'refresh-token', 'client-secret']) this.add(provider.text(key))
    for (const variable of plugin.sections('env')) {
      if (/(secret|token|password|key)$/i.test(variable.requiredText('name'))) this.add(variable.text('value'))
    }
    plugin.texts('args').forEach((arg, index, args) => {
      const flag = /^--[\w-]*(?:secret|token|password)(?:=(.*))?$/s.exec(arg)
      const value = flag && (flag[1] ?? args[index + 1])
      if (value && !value.startsWith('--')) this.add(value)
    })
  }

  addUrl({ password }: URL): void {
    this.add(password)
    this.add(percentDecode(password))
  }

  addCredential({ token, basic, certificate }: Credential): void {
    this.add(token)
    this.add(basic && Buffer.from(basic).toString('base64'))
    this.add(certificate?.key)
  }

  private add(value: string | undefined): void {
    if (value?.trim()) this.values.add(value.trim())
  }
}
