import { namesAnError } from './messages.js'
import { matchesOf, type Span } from './spans.js'
import { isIdentifier, looksLikePassword } from './values.js'

const MENTION =
  /passw(?:or[dt]|d)|passphrase|secret|token|credential|(?:api|unseal|licen[cs]e).?key|\blog(?:ging |ged )?in\b|\bas \S{1,64} with\b/i
const WORD = /(?<![^\s"'`,;:|=()[\]{}<>.])[^\s"'`,;:|=()[\]{}<>./\\]{6,100}(?![^\s"'`,;:|()[\]{}<>.])/g
const IS_SOMETHING_ELSE = /(?:\b(?:user(?:name)?|role|host|database|class|version)|id|name)["']?[ :=]{1,3}["']?$|\w\.$/i
const REACH = 80

/** The last resort, for wordings that no other rule knows: a password-like word close to a mention of one. */
export function nearbySecrets(text: string): Span[] {
  if (!MENTION.test(text)) return []
  return matchesOf(text, WORD).flatMap(({ 0: word, index }): Span[] => {
    if (!looksLikePassword(word) || isIdentifier(word) || namesAnError(word) || MENTION.test(word)) return []
    const end = index + word.length
    const before =
      text
        .slice(Math.max(0, index - REACH), index)
        .split('\n')
        .at(-1) ?? ''
    const after = text.slice(end, end + REACH).split('\n')[0] ?? ''
    const isNameOrCode = /^(?:\.\w|\(|["']?:\s?["'{[\d])/.test(after)
    return MENTION.test(`${before} ${after}`) && !IS_SOMETHING_ELSE.test(before) && !isNameOrCode ? [[index, end]] : []
  })
}
