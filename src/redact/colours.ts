import { stripVTControlCharacters } from 'node:util'

/** As a JSON logger or a quoted Go string spells a colour code. */
const ESCAPED_COLOUR = /\\{1,4}(?:u001[bB]|x1[bB]|033)\[[\d;]{0,40}m/g

export function withoutColours(text: string): string {
  return stripVTControlCharacters(text).replace(ESCAPED_COLOUR, '')
}
