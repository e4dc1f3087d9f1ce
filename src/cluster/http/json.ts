/** Undefined unless the text is a JSON object. The parser's own error would quote the text. */
export function parseJson<Shape extends object>(text: string): Shape | undefined {
  try {
    const value: unknown = JSON.parse(text)
    return typeof value === 'object' && value !== null ? (value as Shape) : undefined
  } catch {
    return undefined
  }
}
