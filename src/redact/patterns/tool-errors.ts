import { shownOfKey, shownOfPair } from '../keys.js'
import { isSecretUnder, looksLikePassword, looksRandom } from '../values.js'
import type { Patterns } from './pattern.js'

export const TOOL_ERROR_CONDITIONS = { fileName: /\.\w{1,10}$/ }

const looksSecret = (text: string): boolean =>
  text.split(' ').some((word) => looksLikePassword(word) || looksRandom(word))

const isNoFile = (text: string): boolean => looksSecret(text) && !TOOL_ERROR_CONDITIONS.fileName.test(text)

/** kubectl, kustomize and Helm quote the input that they can't read. Its values are not known then. */
export const TOOL_ERRORS: Patterns = {
  // YAML takes a value that starts with * for an alias. A name that could be either is hidden.
  yamlAnchor: { pattern: /\banchor '(?<secret>[^\s']+)' (?:referenced|value contains itself)/dg },
  yamlScalar: {
    pattern:
      /cannot (?:decode|unmarshal) !\S{1,40} `(?<secret>(?:(?!cannot (?:decode|unmarshal) !)[\s\S])+?)` (?:as a|into) /dg
  },
  valueOfNullKey: { pattern: /unsupported map key of type: .{1,100}?, value: (?<secret>.+)/dg },
  afterSeparator: { pattern: /document separator: (?<secret>[^\n']+)/dg, accepts: looksSecret },
  unparsedPatch: { pattern: /unable to parse "(?<secret>(?:\\.|[^\n"\\])+)": (?:yaml|json|error converting)/dg },
  // The numbers are the bytes of the line.
  envFileBytes: { pattern: /(?:\bline |utf8 bytes at line \d{1,9}: )\[(?<secret>\d+(?: \d+){3,})\]/dg },
  envFileLine: { pattern: /has invalid utf8 bytes : (?<secret>.+)/dg, shown: shownOfPair },
  literal: {
    pattern:
      /invalid literal source (?!\(left out\))(?<secret>(?:(?!invalid literal source ).)+?), expected key=value/dg,
    shown: shownOfPair
  },
  envPair: { pattern: /unknown environment variable: (?<secret>.+)/dg, shown: shownOfPair },
  envPairs: { pattern: /must be specified before environment changes: (?<secret>.+)/dg },
  keyByServer: { pattern: /\bdata\[(?<secret>(?:(?!\bdata\[).)+?)\]: Invalid value/dg, shown: shownOfKey },
  keyByKubectl: { pattern: /error: "(?<secret>(?:\\.|[^\n"\\])+)" is not (?:a )?valid key name/dg, shown: shownOfKey },
  repeatedKey: {
    pattern: /(?:repeats the key `|cannot add key "?|mapping key ")(?<secret>[^\n`",]+)/dg,
    accepts: looksRandom
  },
  // A literal that was listed among the files.
  fileSource: {
    pattern: /=(?<=(?:file sources|env source files): \[[^\n\]]{1,500})(?<secret>[^\s\]]+)/dg,
    accepts: isNoFile
  },
  fromFile: { pattern: /error: error reading (?<secret>[^\s:]+): no such file/dg, accepts: isNoFile },
  pairAsField: { pattern: /unknown field "[\w.-]{1,200}[:=](?<secret>[^\n"]+)/dg },
  splitValue: { pattern: /options\.index -?\d{1,9} is out of bounds for value (?<secret>.+)/dg },
  // The rest of an unquoted value with a space in it.
  strayArguments: { pattern: /unexpected arguments: (?<secret>.+)/dg, accepts: looksSecret },
  notAList: { pattern: /range can't iterate over (?<secret>.+)/dg },
  notATable: {
    pattern: /(?:Ignoring non-table value|with non table for \S{1,300}) \((?<secret>(?:(?!non.table ).)+)\)/dg
  },
  schemaValue: {
    pattern:
      /- at '[^\s']{0,300}\/(?<name>[^\s'/]{1,100})': '(?<secret>(?:\\.|[^\n'\\])+)' (?:does not match pattern|is not valid)/dg,
    accepts: (secret, { name = '' }) => isSecretUnder(name, secret) || looksSecret(secret)
  }
}
