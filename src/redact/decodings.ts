import type { Span } from './spans.js'

/** A way to rewrite parts of a text, so that the rules see it as the program meant it. */
export interface Decoding {
  pattern: RegExp
  /** One character, or none. */
  decode: (encoded: string) => string
}

const fromHex = (digits: string): string => String.fromCharCode(Number.parseInt(digits, 16))
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' }

export const DECODINGS = {
  backslashes: {
    pattern: /\\(?:u00[\da-fA-F]{2}|x[2-7][\da-fA-F]|["'\\/nrt])/g,
    decode: (encoded) =>
      encoded.length > 2 ? fromHex(encoded.slice(2)) : (CONTROLS[encoded.slice(1)] ?? encoded.slice(1))
  },
  /** Only the marks that give a text its structure, so a value with an encoded space stays one word. */
  percentMarks: {
    pattern: /%(?:2[27CF]|3[ADF]|40|[57][BD]|26(?=[\w.-]{1,40}%3D))/gi,
    // A space ends the value before the next parameter in any format.
    decode: (encoded) => (encoded === '%26' ? ' ' : fromHex(encoded.slice(1)))
  },
  /** As HTML and CSV write them. */
  quotes: {
    pattern: /&(?:quot|apos|#0?3[49]|#x2[27]);|(?<=\w)""|""(?=\w)/g,
    decode: (encoded) => (['apos', '39', '27'].some((code) => encoded.includes(code)) ? "'" : '"')
  },
  /** Turns a printed list of arguments into a command line. */
  listSeparators: { pattern: /["'],\s{0,40}["']|, (?=\S)/g, decode: () => ' ' }
} satisfies Record<string, Decoding>

/** Searches the decoded text, and gives offsets into the encoded one. */
export function findDecoded(text: string, { pattern, decode }: Decoding, find: (decoded: string) => Span[]): Span[] {
  const offsets: number[] = []
  let position = 0
  const decoded = text.replace(pattern, (encoded: string, index: number) => {
    const character = decode(encoded)
    while (position < index + character.length) offsets.push(position++)
    position = index + encoded.length
    return character
  })
  if (decoded === text) return []
  const offsetOf = (index: number): number => offsets[index] ?? position + index - offsets.length
  return find(decoded).map(([start, end]) => [offsetOf(start), offsetOf(end)])
}
