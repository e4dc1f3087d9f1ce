export const HIDDEN = '[redacted]'

/** Offsets into a text, the end excluded. Finders return spans so that overlapping secrets are hidden whole. */
export type Span = readonly [start: number, end: number]

/** Where the group named `secret` matches, or else the whole pattern. The pattern needs the flags `d` and `g`. */
export function spansOf(text: string, pattern: RegExp, accepts?: (secret: string) => boolean): Span[] {
  const spans: Span[] = []
  for (const match of text.matchAll(pattern)) {
    const span = match.indices?.groups?.secret ?? match.indices?.[0]
    if (span && (!accepts || accepts(text.slice(...span)))) spans.push(span)
  }
  return spans
}

export function cover(text: string, spans: readonly Span[]): string {
  if (!spans.length) return text
  // Earlier markers join in, so a match inside one changes nothing.
  const ordered = [...spans, ...spansOf(text, /\[redacted\]/dg)].sort((a, b) => a[0] - b[0])
  let covered = ''
  let position = 0
  for (const [start, end] of ordered) {
    if (start === end) continue
    if (start >= position) covered += text.slice(position, start) + HIDDEN
    position = Math.max(position, end)
  }
  return covered + text.slice(position)
}
