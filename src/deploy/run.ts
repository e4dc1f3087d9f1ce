import type { EnvVar } from '../kube/env.js'
import type { ObjectAction } from './release/release.js'
import type { CommandResult } from './result.js'

/** What the engine and a recording know of the deploy command. It holds no script, argument or manifest. */
export interface CommandRun {
  startedAt: number
  /** Those that were watched while it ran. */
  namespaces: readonly string[]
  /** Absent while it runs. */
  end?: CommandEnd
}

export interface CommandEnd extends Pick<CommandResult, 'exitCode' | 'signal'> {
  at: number
  /** What its calls wrote or tried to, without Helm's hooks. */
  objects: readonly { kind: string; name: string; namespace?: string; action: ObjectAction }[]
  /** Set if it failed, or went on after a write that did. */
  failure?: CommandFailure
  /** Set if it rolled something back, and did not deploy that again. */
  undo?: Undo
  /** It had dry runs or rendered manifests, and no call that writes. */
  onlyDryRun?: boolean
  /** Those that the API server did not know, and dropped with a warning. */
  droppedFields?: readonly string[]
  /** `all`: wrappers can't work here. `some`: a call or a manifest was past a limit, or a write had not ended. */
  unrecorded?: 'all' | 'some'
}

export interface CommandFailure {
  /** Of the call that is to blame, or else of the command. Its output is redacted. */
  result: CommandResult
  /** The call's. Empty where that is not known. */
  namespace: string
  /** Set where a manifest may name another namespace: those of the call's objects that its error may be about. */
  objects?: readonly { kind: string; name: string; namespace: string }[]
  /** Set if the call was Helm's. */
  helm?: {
    release?: string
    /** The revision that Helm counts as deployed. */
    deployed?: number
  }
  variable?: RefusedVariable
  /** The call, such as `kubectl apply`, if the command succeeded all the same. */
  hiddenCall?: string
  /** The step stopped Helm, which was waiting for a rollout that had failed. */
  stopped?: boolean
  /** A script has CRLF line endings. `file` is absent where the error does not name it. */
  crlf?: { file?: string }
}

/** A variable of a manifest that was refused for having both a `value` and a `valueFrom`. It holds no value. */
export interface RefusedVariable {
  /** Of its container, from the object's root. */
  path: string[]
  name: string
  valueFrom?: EnvVar['valueFrom']
  hasValue: boolean
}

/** What became of a Helm release after its install or upgrade failed. `failed`: taking it back failed too. */
export type HelmUndo = 'rolled-back' | 'uninstalled' | 'failed'

export interface Undo {
  helm?: HelmUndo
}

export function hasFailed(run: CommandRun | undefined): boolean {
  return run?.end?.failure !== undefined
}

export function isRunning(run: CommandRun | undefined): boolean {
  return run !== undefined && !run.end
}
