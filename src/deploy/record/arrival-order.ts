import { LINE } from '../../redact/lexing.js'

export type StreamName = 'stdout' | 'stderr'

/** Lines that came one after another on one stream. */
interface Turn {
  stream: StreamName
  /** How many of them the stream still holds back. */
  held: number
  /** The others, redacted. */
  text: string
  ticks: number
}

/** Past either limit, output no longer waits for what the other stream holds. That stays held, as it may be secret. */
const MOST_WAITING_CHARACTERS = 64_000
const MOST_TICKS = 2

/** Puts the output of two streams, each of which may hold lines back, in the order in which it arrived. */
export class ArrivalOrder {
  private turns: Turn[] = []

  arrive(stream: StreamName, lines: string): void {
    const held = lines.match(LINE)?.length ?? 0
    const last = this.turns.at(-1)
    if (last?.stream === stream && !last.ticks) last.held += held
    else this.turns.push({ stream, held, text: '', ticks: 0 })
  }

  /** Hiding a value of several lines joins them, so `text` may have fewer lines than the stream has let go. */
  release(stream: StreamName, text: string, stillHeld: number): void {
    const turns = this.turns.filter((turn) => turn.stream === stream && turn.held)
    const lines = text.match(LINE) ?? []
    let released = turns.reduce((sum, { held }) => sum + held, 0) - stillHeld
    for (const turn of turns) {
      const count = Math.min(turn.held, released)
      turn.held -= count
      released -= count
      turn.text += lines.splice(0, released ? count : lines.length).join('')
    }
  }

  tick(): void {
    for (const turn of this.turns) turn.ticks++
  }

  /** What no longer has to wait. */
  take(): string {
    const isFull = this.turns.reduce((sum, { text }) => sum + text.length, 0) > MOST_WAITING_CHARACTERS
    let ready = ''
    for (const turn of this.turns) {
      ready += turn.text
      turn.text = ''
      if (turn.held && turn.ticks < MOST_TICKS && !isFull) break
    }
    this.turns = this.turns.filter(({ held, text }) => held || text)
    return ready
  }
}
