import { looksLikeTrouble } from './logs/trouble.js'

export { looksLikeTrouble }

export function explainingLines(log: string): string[] {
  const lines = log.split('\n').filter((line) => line.trim())
  const trouble = lines.filter(looksLikeTrouble)
  return [...new Set(trouble.length ? trouble : lines)].slice(-3)
}
