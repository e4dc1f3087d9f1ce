import type { Reason } from '../../logs/app-error.js'
import type { AppEvidence, Check } from './evidence.js'
import { onlyImageChanged } from './image.js'

const CHECKS: Partial<Record<Reason, (evidence: AppEvidence) => Check | undefined>> = {
  'missing-module': onlyImageChanged,
  'version-mismatch': onlyImageChanged
}

/** Compares what the log says with the cluster, and with what this deploy changed. */
export function checkError(evidence: AppEvidence): Check | undefined {
  const { reason } = evidence.error
  return reason && CHECKS[reason]?.(evidence)
}
