import { type Span, spansOf } from '../spans.js'
import { isPlainlyHarmless, isSecretUnder } from '../values.js'

export const COMMAND_CONDITIONS = {
  mayHoldCommand: /(?<!\S)-|rabbitmqctl|mc alias|sqlplus|pdp |rman|echo |sed /,
  assignment: /^(-[\w.-]+|[A-Z][A-Z\d_]*)=/,
  scriptFlag: /^-[a-z]{0,3}c$/,
  flag: /^-[\w.-]+$/,
  nextFlag: /^--[a-z]|^-[a-z]$/,
  userFlag: /^(?:-[a-zA-Z]{0,4}u|--(?:proxy-)?user)$/,
  user: /^[^:]*:(?!\/\/|\d{0,5}$)/
}

/** Short flags that carry a password only for certain programs. */
const SHORT_FLAGS: { id: string; program: RegExp; flag: string; attached?: true }[] = [
  { id: 'mysql', program: /mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?/, flag: '-p', attached: true },
  { id: 'dashP', program: /sshpass|mongo(?:sh|dump|restore|import|export)?|login|cqlsh|rabbitmqadmin/, flag: '-p' },
  { id: 'redisCli', program: /(?:redis|valkey)-cli/, flag: '-a' },
  { id: 'dashCapitalP', program: /sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub/, flag: '-P' },
  { id: 'openssl', program: /openssl/, flag: '-k' },
  { id: 'ldap', program: /ldap[a-z]{3,6}/, flag: '-w' }
]

const SHELL_WORD = /(?<secret>(?<=')[^'\n]+|(?<=")[^"\n]+|[^\s"'-][^\s"']*)/.source
const afterFlag = ({ program, flag, attached }: (typeof SHORT_FLAGS)[number]): RegExp =>
  new RegExp(`\\b(?:${program.source})(?: [^\\n|;&]{0,200}?)? ${flag}${attached ? '' : ' '}["']?${SHELL_WORD}`, 'dg')

export const COMMANDS: Record<string, RegExp> = {
  ...Object.fromEntries(SHORT_FLAGS.map((row) => [row.id, afterFlag(row)])),
  opensslPass: /\bpass(?:in|out|word)? ["']?pass:(?<secret>[^\s"']+)/dg,
  lastArgument:
    /\b(?:rabbitmqctl (?:add_user|change_password|authenticate_user) \S{1,100}|mc alias set(?: \S{1,200}){3}|htpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4}(?: \S{1,200}){1,2}) ["']?(?<secret>[^\s"']+)/dg,
  sqlplus: /\b(?:sqlplus|expdp|impdp|rman target)(?: -\w)? ["']?\w{1,64}\/(?<secret>[^\s"']+)/dg,
  smbclient: /\bsmbclient [^\n]{0,200}?-U ?["']?[\w\\/.-]{1,64}%(?<secret>[^\s"']+)/dg,
  sed: /\bsed (?:-[\w.]{1,10} ){0,4}["']?s(?<mark>[/|#])[\w${}%@<>]{0,60}(?:PASS|SECRET|TOKEN|KEY)[\w}%@>]{0,60}\k<mark>(?<secret>\S{1,500}?)\k<mark>g?(?![^\s"';])/dg,
  echoIntoLogin:
    /\becho (?:-n )?["']?(?<secret>[^\s"']{1,500})["']? ?\|[^|\n]{0,200}(?:--password-stdin|chpasswd|sudo -S)/dg,
  userAndPassword:
    /(?<!\S)(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])["']?[\w.@-]{1,100}:(?!\/\/|\d{1,5}(?![^\s"']))(?<secret>[^\s"']+)/dg
}

export function commandSecrets(text: string): Span[] {
  if (!COMMAND_CONDITIONS.mayHoldCommand.test(text)) return []
  return Object.values(COMMANDS).flatMap((pattern) => spansOf(text, pattern, (secret) => !isPlainlyHarmless(secret)))
}

/** For each argument, the offset from which it is a secret, where its flag says that it is one. */
export function secretOffsets(args: readonly string[]): (number | undefined)[] {
  const shortFlags = SHORT_FLAGS.filter(({ program }) => {
    const wholeName = new RegExp(`(?:^|/)(?:${program.source})$`)
    return args.some((arg) => wholeName.test(arg))
  })
  return args.map((arg, index) => {
    const previous = args[index - 1] ?? ''
    const [assignment, name = ''] = COMMAND_CONDITIONS.assignment.exec(arg) ?? []
    const isScript = COMMAND_CONDITIONS.scriptFlag.test(previous) && !name.startsWith('-')
    if (assignment && !isScript && isSecretUnder(name, arg.slice(assignment.length))) return assignment.length
    if (
      COMMAND_CONDITIONS.flag.test(previous) &&
      !COMMAND_CONDITIONS.nextFlag.test(arg) &&
      isSecretUnder(previous, arg)
    )
      return 0
    if (COMMAND_CONDITIONS.userFlag.test(previous)) return COMMAND_CONDITIONS.user.exec(arg)?.[0].length
    for (const { flag, attached } of shortFlags) {
      if (attached && arg.startsWith(flag) && !isPlainlyHarmless(arg.slice(flag.length))) return flag.length
      if (!attached && previous === flag && !isPlainlyHarmless(arg)) return 0
    }
    return undefined
  })
}
