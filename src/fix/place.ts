import type { Prose } from '../prose.js'

/** Where the repository or the command sets a field that is at fault, and the change there that cures it. */
export interface Place {
  location?: { file: string; line: number }
  /** What sets the field, in whole sentences. */
  origin?: Prose
  diff?: Replacement[]
}

/** New text for whole lines of a file. Lines count from 1, and have no line end and no byte order mark. */
export interface Replacement {
  /** From the working directory, with forward slashes, as in `location`. */
  file: string
  startLine: number
  /** Included. */
  endLine: number
  before: string[]
  /** Empty if the lines are to be deleted. */
  after: string[]
  /** It holds text from the app's log, and so goes only where the log may. */
  fromLog?: boolean
}
