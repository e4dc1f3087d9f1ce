import { MAX_NESTING } from './limits.js'

const VALUE_START = /^( *(?:- +)*)(?:[\w./-]+: +)?(?=["'[{])/gm
const PIECE = /"(?:[^"\\]|\\[\s\S])*"|'[^']*'|(?<=\s)#.*|[[\]{}]|[^\s"'[\]{},:][^\s[\]{},]*|[\s,:]+/y

/**
 * kubectl lets a quoted or bracketed value go on at any indentation, where YAML 1.2 wants it deeper than its key.
 * Indenting those lines changes neither the value nor any line's number.
 */
export function indentContinuations(text: string): string {
  let result = ''
  let done = 0
  for (const match of text.matchAll(VALUE_START)) {
    const start = match.index + match[0].length
    if (start < done) continue
    const end = endOfValue(text, start)
    if (end === undefined) break
    const indent = ' '.repeat(Math.min(match[1]?.length ?? 0, MAX_NESTING) + 1)
    result += text.slice(done, start) + text.slice(start, end).replace(/\n(?!\n)/g, `\n${indent}`)
    done = end
  }
  return result + text.slice(done)
}

function endOfValue(text: string, start: number): number | undefined {
  let depth = 0
  PIECE.lastIndex = start
  for (let piece = PIECE.exec(text)?.[0]; piece; piece = PIECE.exec(text)?.[0]) {
    if (piece === '[' || piece === '{') depth++
    if (piece === ']' || piece === '}') depth--
    if (depth === 0 && text[PIECE.lastIndex] !== "'") return PIECE.lastIndex
  }
  return undefined
}
