import { withLines } from './known-values.js'
import { isCredentialName } from './names.js'
import { credentialsInVariable, embeddedCredentials } from './spec.js'
import { isOrdinaryWord, isPlainlyHarmless, looksRandom } from './values.js'

// Secrets and the job's environment also hold ports, switches, paths and whole files of settings.

export const SECRET_DATA_PATTERNS = {
  /** A port, a size, or a word too short to be told from the rest of a message. */
  shortSetting: /^(?:.{0,3}|\d{1,5}|\d{1,4}(?:m?s|[mhd]|[KMG]i?B?)|[A-Za-z][a-z]{3,4}|[A-Z]{4,5})$/,
  /** A line of a settings file, such as `logging:` or `port = 80`. */
  settingLine: /^(?:- )?"?(?<name>[\w.-]{1,100})"? ?(?<separator>:(?= |$)|=(?!=*$)) ?["']?(?<value>.*?)["']?,?$/,
  wordInAFile: /(?<=[ \t=:"',])[\w+/-]{16,200}={0,2}(?![^\s"',;])/g,
  binary: /[\0\ufffd]/,
  /** The working folder is named like a password, and anyone can read a commit's branch and message. */
  publicVariable:
    /^(?:(?:OLD)?PWD|GITHUB_(?:\w+_)?REF(?:_NAME)?|CI_(?:COMMIT|MERGE_REQUEST)_\w+|BUILD_SOURCE\w+|INPUT_COMMENT-KEY)$/,
  namesAVersion: /(?:^|_)(?:TAG|VERSION|BRANCH|REVISION|PROJECT_KEY)$/,
  folder: /^(?:(?:\/[a-z]+){1,2}\/|[A-Z]:\\)\S*$/,
  keyFile: /^[\w./-]+\.(?:pem|key|json|ya?ml|p12|jks|env|txt)$/,
  variable: /^[A-Z][A-Z\d_]*$/,
  severalLines: /\n./
}

const isWorthHiding = (part: string): boolean => part.length >= 3 && !isPlainlyHarmless(part) && !isOrdinaryWord(part)
const isSetting = (value: string): boolean => SECRET_DATA_PATTERNS.shortSetting.test(value) || !isWorthHiding(value)

/** What to hide of one value of a Secret, the value itself first. */
export function secretPartsOf(value: string): string[] {
  if (SECRET_DATA_PATTERNS.binary.test(value)) return value.split(/[^ -~]+/).filter((run) => run.length >= 12)
  const [whole = '', ...lines] = withLines(value)
  return [
    ...[whole, ...lines.flatMap(partsOfLine)].filter((part) => !isSetting(part)),
    ...(whole.match(SECRET_DATA_PATTERNS.wordInAFile) ?? []).filter(looksRandom),
    ...embeddedCredentials(whole).filter(isWorthHiding)
  ]
}

function partsOfLine(line: string): string[] {
  const { name, separator, value = '' } = SECRET_DATA_PATTERNS.settingLine.exec(line)?.groups ?? {}
  if (!name) return [line]
  if (isSetting(value)) return []
  // An app prints a variable of an env file as it does one that has a key of its own.
  return separator === '=' && SECRET_DATA_PATTERNS.variable.test(name) ? [line, value] : [line]
}

/** What to hide of one variable of the job. */
export function secretPartsOfVariable(name: string, value: string): string[] {
  if (SECRET_DATA_PATTERNS.publicVariable.test(name) || SECRET_DATA_PATTERNS.keyFile.test(value)) return []
  if (
    SECRET_DATA_PATTERNS.namesAVersion.test(name) ||
    (SECRET_DATA_PATTERNS.folder.test(value) && !isCredentialName(name))
  )
    return embeddedCredentials(value)
  return credentialsInVariable({ name, value })
    .flatMap((credential) =>
      SECRET_DATA_PATTERNS.severalLines.test(credential) ? secretPartsOf(credential) : credential.trim()
    )
    .filter(isWorthHiding)
}
