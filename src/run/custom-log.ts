import { describeStatus } from '../causes/resource/rules.js'
import { resourceLabel } from '../engine/resource/explain.js'
import type { State } from '../engine/state.js'
import { queryKey } from '../kube/custom.js'
import { duration, say } from '../prose.js'
import { SECOND } from '../time.js'
import type { Listener } from './dependencies.js'

const REMINDER_INTERVAL = 30 * SECOND

/** Prints the state of each named custom resource when it changes, and now and then while it is waited for. */
export class CustomLog {
  private readonly shown = new Map<string, { text: string; at: number }>()

  constructor(private readonly listener: Listener) {}

  show({ resources, at: now }: State): void {
    for (const { target, object, verdict, endsAt } of resources) {
      const line = say`${resourceLabel(target)} ${describeStatus(object)}`
      const last = this.shown.get(queryKey(target))
      if (last?.text === String(line) && (verdict || now - last.at < REMINDER_INTERVAL)) continue
      this.shown.set(queryKey(target), { text: String(line), at: now })
      this.listener.line(say`${line}${!verdict && say`; ${duration(endsAt - now)} left`}`)
    }
  }
}
