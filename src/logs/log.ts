import { explainingLines } from './log-lines.js'

/** One run of one container. Already redacted. */
export interface Log {
  pod: string
  container: string
  /** Of a run that has ended. */
  crashed: boolean
  lines: string[]
  explaining: string[]
}

export function toLog(source: Pick<Log, 'pod' | 'container' | 'crashed'>, redacted: string): Log {
  const text = redacted.trimEnd()
  return { ...source, lines: text ? text.split(/\r?\n/) : [], explaining: explainingLines(text) }
}
