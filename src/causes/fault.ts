import { firstSeen, lastSeen, messageOf, timesSeen, withoutAppOutput } from '../kube/events.js'
import type { Event } from '../kube/objects.js'
import type { FieldPath } from '../kube/template.js'
import type { Prose } from '../prose.js'
import { type CauseId, entryOf, type Patience } from './catalogue.js'

export type Confidence = 'high' | 'medium' | 'low'

/** A program and its arguments, unquoted until they are redacted. An object becomes JSON. */
export type Invocation = readonly (string | object)[]

export interface Command {
  purpose: 'fix' | 'rollback' | 'inspect'
  /** Each runs if the one before succeeded. */
  steps: Invocation[]
  explanation: Prose
}

export interface Quote {
  text: string
  /** Written by the app, and so subject to `log-lines` and `comment-logs`. */
  fromApp?: boolean
  times?: number
  span?: number
}

/** What a rule finds. Rules never cut foreign text, since it is redacted later. */
export interface Fault {
  cause: CauseId
  /** Completes "shop/web did not roll out: …". */
  title: Prose
  confidence?: Confidence
  evidence?: Quote[]
  /** What to change, in words. */
  advice?: Prose
  commands?: Command[]
  /** The part of the pod template that is at fault. The first is the one to point at. */
  fields?: FieldPath[]
  /** The fault lies with the cluster, not with this change. */
  outside?: boolean
  container?: string
  /** Names of the pods that have it. */
  pods?: string[]

  patience?: Patience
  /** Its first sign, where the cluster records that. */
  since?: number
  notBefore?: number
  /** A crash that is no loop yet. */
  needsRepeat?: boolean
  /** A healthy pod shows the same while it starts. */
  looksLikeStart?: boolean
  /** When it last crashed for want of something that another workload may be about to provide. */
  missedDependencyAt?: number
  /** When the kubelet last tried, where that is too seldom for the evidence to be fresh. */
  lastTriedAt?: number
  /** It may pass once an old pod has gone. */
  needsRoom?: boolean
}

export function patienceOf(fault: Fault): Patience {
  return fault.patience ?? entryOf(fault.cause).patience ?? 'deadline'
}

export function quoteEvent(event: Event | undefined): Quote[] {
  if (!event) return []
  const text = messageOf(event)
  const fromApp = withoutAppOutput(text) !== text
  return [{ text, fromApp, times: timesSeen(event), span: lastSeen(event) - firstSeen(event) }]
}

export function quoteText(text: string | undefined): Quote[] {
  return text?.trim() ? [{ text: text.trim() }] : []
}

export function quoteApp(lines: readonly string[] | undefined): Quote[] {
  return lines?.length ? [{ text: lines.join('\n'), fromApp: true }] : []
}
