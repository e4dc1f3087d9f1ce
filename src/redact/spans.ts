export const HIDDEN = '[redacted]'

export const SPAN_PATTERNS = { marker: /\[redacted\]/dg }

/** Offsets into a text, the end excluded. Finders return spans so that overlapping secrets are hidden whole. */
export type Span = readonly [start: number, end: number]

/** As `matchAll`, which copies its pattern on each call and so costs more than the search in a short text. */
export function matchesOf(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    matches.push(match)
    if (!match[0]) pattern.lastIndex++
  }
  return matches
}

export type Accepts = (secret: string, groups: Record<string, string | undefined>) => boolean

/** Where the group named `secret` matches, or else the whole pattern. The pattern needs the flags `d` and `g`. */
export function spansOf(text: string, pattern: RegExp, accepts?: Accepts): Span[] {
  const spans: Span[] = []
  for (const match of matchesOf(text, pattern)) {
    const span = match.indices?.groups?.secret ?? match.indices?.[0]
    if (span && (!accepts || accepts(text.slice(...span), match.groups ?? {}))) spans.push(span)
  }
  return spans
}

export function shifted(spans: readonly Span[], offset: number): Span[] {
  return spans.map(([start, end]) => [offset + start, offset + end])
}

export function cover(text: string, spans: readonly Span[]): string {
  if (!spans.length) return text
  // Earlier markers join in, so a match inside one changes nothing.
  const ordered = [...spans, ...spansOf(text, SPAN_PATTERNS.marker)].sort((a, b) => a[0] - b[0])
  let covered = ''
  let position = 0
  for (const [start, end] of ordered) {
    if (start === end) continue
    if (start >= position) covered += text.slice(position, start) + HIDDEN
    position = Math.max(position, end)
  }
  return covered + text.slice(position)
}
