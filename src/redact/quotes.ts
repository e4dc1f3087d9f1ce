export const QUOTE_PATTERNS = {
  linesThenQuote: /(?:\n[^\n"']{0,200}){1,40}?(?=(?<quote>["'])[,;]?\r?(?:\n|$))/y,
  innerQuote: /^'\\?''?(?=[^\s,)\]}])/
}

/** Where a string ends that `quote` opened just before `start`. A string that was cut off ends with its line. */
export function closingQuote(text: string, start: number, quote: string): number {
  for (let index = start; index < text.length; index++) {
    const character = text[index]
    if (character === '\n') return index
    if (character === '\\' && text[index + 1] !== '\n') index++
    else if (character === quote) {
      // YAML and SQL double a single quote inside a string, and a shell writes '\''.
      const inner = quote === "'" && index > start ? QUOTE_PATTERNS.innerQuote.exec(text.slice(index, index + 5)) : null
      if (!inner) return index
      index += inner[0].length - 1
    }
  }
  return text.length
}

/** The same for a string that may go on over several lines, as a shell prints one. */
export function closingQuoteBelow(text: string, start: number, quote: string): number {
  const end = closingQuote(text, start, quote)
  QUOTE_PATTERNS.linesThenQuote.lastIndex = end
  return QUOTE_PATTERNS.linesThenQuote.exec(text)?.groups?.quote === quote
    ? QUOTE_PATTERNS.linesThenQuote.lastIndex
    : end
}
