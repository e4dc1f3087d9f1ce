import { stripVTControlCharacters } from 'node:util'

export const COLOUR_PATTERNS = {
  /** As a JSON logger or a quoted Go string spells a colour code. */
  escapedColour: /\\{1,4}(?:u001[bB]|x1[bB]|033)\[[\d;]{0,40}m/g,
  /** From each of these, Node 24 would search the rest of the text for a terminator, which is quadratic. */
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are the subject
  unterminatedCommand: /\x1b\](?![^\x07\x1b\x9c\n]*(?:[\x07\x9c]|\x1b\\))/g
}

export function withoutColours(text: string): string {
  if (!text.includes('\x1b') && !text.includes('\x9b') && !text.includes('\\')) return text
  return stripVTControlCharacters(text.replace(COLOUR_PATTERNS.unterminatedCommand, ' ')).replace(
    COLOUR_PATTERNS.escapedColour,
    ''
  )
}
