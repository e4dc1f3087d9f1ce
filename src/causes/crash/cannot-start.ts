import { shortImage } from '../../kube/image.js'
import { type Prose, say } from '../../prose.js'
import type { ContainerEvidence } from '../evidence.js'
import { type Fault, quoteText } from '../fault.js'
import { restoreFields } from '../fixes.js'
import type { CrashEvidence } from './rules.js'

const RUNTIME_REFUSAL =
  /executable file .*not found|exec.*(no such file or directory|permission denied|is a directory)|no command specified|chdir to cwd/i
/** All that the runtime writes to the log when the kernel refuses the program. */
const KERNEL_REFUSAL =
  /^(?:exec (\S+)|standard_init_linux\.go:\d+: exec user process caused):? "?(no such file or directory|exec format error|permission denied|operation not permitted)"?$/
const SHELL_REFUSAL =
  /not found|no such file or directory|permission denied|bad interpreter|can't execute|cannot execute/i

/** For a container that the runtime refused before it had a first run. */
export function startFault(evidence: ContainerEvidence): Fault | undefined {
  const { reason = '', message = '' } = evidence.status.state?.waiting ?? {}
  if (!/^(Create|Run)ContainerError$/.test(reason)) return undefined
  if (RUNTIME_REFUSAL.test(message))
    return { ...refused(evidence, message), quotes: quoteText(message), certainty: 'certain' }
  return {
    cause: 'rollout/unknown',
    confidence: 'low',
    title: say`the runtime can't create ${evidence.subject}`,
    quotes: quoteText(message)
  }
}

export function cannotStart(evidence: CrashEvidence): Fault | undefined {
  const { exit, log } = evidence
  if (exit.reason === 'StartError' || exit.reason === 'ContainerCannotRun') {
    const message = exit.message ?? evidence.history.startError ?? ''
    return {
      ...refused(evidence, message),
      quotes: quoteText(message),
      certainty: RUNTIME_REFUSAL.test(message) ? 'certain' : undefined
    }
  }
  const line = log?.explaining.findLast((each) => KERNEL_REFUSAL.test(each) || /exec format error/i.test(each))
  if (line) {
    const certainty = log?.lines.length === 1 && KERNEL_REFUSAL.test(line) ? 'certain' : undefined
    const script = /\.(sh|py|rb|js)\b/.test(line)
    return {
      ...(/exec format error/i.test(line) && !script ? wrongPlatform(evidence) : refused(evidence, line)),
      certainty
    }
  }
  const complaint = log?.explaining.findLast((each) => SHELL_REFUSAL.test(each))
  const byShell = exit.exitCode === 126 || exit.exitCode === 127
  return byShell && (complaint || !log?.lines.length)
    ? { ...refused(evidence, complaint ?? ''), confidence: 'medium' }
    : undefined
}

function wrongPlatform(evidence: ContainerEvidence): Fault {
  return {
    cause: 'image/wrong-platform',
    confidence: 'medium',
    title: say`the node can't run the program in image ${shortImage(evidence.container.image ?? '')}, which is probably built for another processor`,
    advice: say`Build for the nodes' platform, for example with ${'docker buildx build --platform linux/amd64'}. If the program is a script, give it a ${'#!'} line.`,
    fields: [evidence.field('image')]
  }
}

function refused(evidence: ContainerEvidence, message: string): Fault {
  const [problem, advice] = explain(message, /exec: "([^"]+)"/.exec(message)?.[1] ?? evidence.container.command?.[0])
  const command = [evidence.field('command'), evidence.field('args'), evidence.field('workingDir')]
  const restored = evidence.before && restoreFields(evidence, command, say`the command`)
  return {
    cause: 'crash/cannot-start',
    title: say`${evidence.subject} can't start: ${problem}`,
    advice,
    fields: command,
    ...(restored && { ...restored, advice: say`${advice} Or restore the last good revision's command.` })
  }
}

function explain(message: string, program: string | undefined): [problem: Prose, advice: Prose] {
  const byRuntime = /exec: "|executable file/.test(message)
  const it = byRuntime && program ? say`${program}` : say`its program`
  if (/permission denied|not permitted/i.test(message)) {
    return [
      say`${it} is not executable`,
      say`Run ${'chmod +x'} on it in the image, and check that the container's user may read it.`
    ]
  }
  if (/exec format error/i.test(message))
    return [say`its script has no ${'#!'} line`, say`Start the script with a line such as ${'#!/bin/sh'}.`]
  if (/no command specified/.test(message))
    return [say`it has no command`, say`Set ${'command'}, or give the image an ${'ENTRYPOINT'}.`]
  if (KERNEL_REFUSAL.test(message) || /bad interpreter|\\r|\^M/.test(message)) {
    return [
      say`its program is there, but the interpreter or loader that it names is not`,
      say`A script saved with Windows (CRLF) line endings does this: save it with LF. So does a ${'#!'} line, or a C library, that the image lacks.`
    ]
  }
  if (/not found|no such file/i.test(message) && !/mount|chdir/.test(message)) {
    const split = program && /\s/.test(program) && say` Each word must be an item of its own in the list.`
    return [say`${it} is not found in the image`, say`Correct ${'command'}, or add the program to the image.${split}`]
  }
  return [
    say`its command could not be run`,
    say`Check the command, the working directory and the mounts against the image.`
  ]
}
