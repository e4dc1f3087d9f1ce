import { isProse, isValidatorMessage, isVariableName, namesAnError } from './messages.js'
import { describesCredential, hasCredentialWord, isCredentialName } from './names.js'
import { matchesOf, type Span } from './spans.js'
import { hasLetterAndDigit, isPlainlyHarmless, isSecretUnder } from './values.js'

export const TABLE_PATTERNS = {
  bar: /(?<!\S)[|│┃║](?!\S)/g,
  gap: /[ \t]{2,}|\t| \.{3,} /g,
  csvRow: /^[\w.-]{1,100}(?:,[^\s,]*)+$/,
  rule: /^[\s+|:=─-╿-]+$/,
  name: /^["']?[A-Za-z][\w.:-]*(?: [A-Za-z]+){0,2}["']?$/,
  variableThenValue: /^[ \t]*(?<name>[A-Z][A-Z\d]*_[A-Z\d_]+) (?<value>[^\s=:].*)/d,
  labelAfterPrefix: / ([A-Z\d]+_\w+)$/,
  quotes: /^["']|["']$/g,
  separatorOrCount: /^(?:[=:]|[-=]>|\d+\/\d+$)/,
  participle: /(?:ed|ing)\.?$/
}

interface Cell {
  text: string
  span: Span
}

/** The cell to the right of a credential's name, and the column below one. */
export function tableSecrets(text: string): Span[] {
  const spans: Span[] = []
  let head: Cell[] | undefined
  for (const { 0: line, index } of matchesOf(text, /[^\r\n]+/g)) {
    if (TABLE_PATTERNS.rule.test(line)) continue
    const hasBars = line.search(TABLE_PATTERNS.bar) >= 0
    const isCsv = TABLE_PATTERNS.csvRow.test(line)
    const cells = cellsOf(line, index, hasBars ? TABLE_PATTERNS.bar : isCsv ? /,/g : TABLE_PATTERNS.gap)
    if (cells.length < 2) {
      head = undefined
      spans.push(...afterOneSpace(line, index))
      continue
    }
    const isHead =
      !head && cells.every((cell) => TABLE_PATTERNS.name.test(cell.text) || cell.text === '(index)' || !cell.text)
    cells.forEach((cell, column) => {
      const above = column > 0 && head?.length === cells.length ? head[column]?.text : undefined
      // Without bars, wider rows are mostly lists of objects, whose names can be anything.
      const isPair = hasBars || (column === cells.length - 1 && !isCsv) || hasLetterAndDigit(cell.text)
      const left = isPair && !(isHead && describesCredential(cell.text)) ? cells[column - 1]?.text : undefined
      if (isValueOf(above, cell.text) || isValueOf(left, cell.text)) spans.push(cell.span)
    })
    head ??= isHead ? cells : []
  }
  return spans
}

function cellsOf(line: string, offset: number, separator: RegExp): Cell[] {
  const cells: Cell[] = []
  let start = 0
  for (const { 0: gap, index } of [...matchesOf(line, separator), { 0: '', index: line.length }]) {
    const padded = line.slice(start, index)
    const text = padded.trim()
    const from = offset + start + padded.indexOf(text)
    if (text || (start > 0 && gap)) cells.push({ text, span: [from, from + text.length] })
    start = index + gap.length
  }
  return cells
}

function isValueOf(heading: string | undefined, cell: string): boolean {
  // A logger may have put the time and the level before it.
  const label = TABLE_PATTERNS.labelAfterPrefix.exec(heading?.slice(-100) ?? '')?.[1] ?? heading
  if (!label || label.length > 100 || !TABLE_PATTERNS.name.test(label) || label.endsWith(':')) return false
  if (label.includes(' ') && !hasCredentialWord(label.slice(label.lastIndexOf(' ')))) return false
  const value = cell.replace(TABLE_PATTERNS.quotes, '')
  const isMessage =
    isValidatorMessage(value) || isProse(value.split(' ', 1)[0] ?? '') || namesAnError(value.slice(0, 200))
  return (
    isSecretUnder(label, value) && !isMessage && !isVariableName(value) && !TABLE_PATTERNS.separatorOrCount.test(value)
  )
}

function afterOneSpace(line: string, offset: number): Span[] {
  const match = TABLE_PATTERNS.variableThenValue.exec(line)
  const { name = '', value = '' } = match?.groups ?? {}
  const [from = 0, to = 0] = match?.indices?.groups?.value ?? []
  const words = value.split(' ', 20)
  const isValue = words.length === 1 ? !TABLE_PATTERNS.participle.test(value) : /\d/.test(words[0] ?? '')
  return isCredentialName(name) && isValue && !isPlainlyHarmless(value) && isValueOf(name, value)
    ? [[offset + from, offset + to]]
    : []
}
