import path from 'node:path'
import { AccessError } from '../../errors.js'
import { duration, type Prose, say } from '../../prose.js'
import { parseJson } from '../http/json.js'
import { type Credential, isSendable } from './credentials.js'
import { type Program, type ProgramRun, runProgram } from './run-program.js'
import type { Section } from './section.js'
import { isKeyPair, type TlsOptions } from './tls-options.js'

export interface PluginContext {
  cluster: Section
  tls: TlsOptions
  env: NodeJS.ProcessEnv
  signal: AbortSignal
  timeoutMs: number
}

interface ExecCredential {
  status?: Partial<Record<'token' | 'clientCertificateData' | 'clientKeyData' | 'expirationTimestamp', unknown>>
}

const STDERR_LINES_QUOTED = 5
const LONGEST_LINE_QUOTED = 1000

/** client-node's own runner has no time-out, starts a process for each request, and sets no KUBERNETES_EXEC_INFO. */
export function execPlugin(exec: Section, context: PluginContext): () => Promise<Credential> {
  if (exec.text('interactiveMode') === 'Always') {
    throw exec.invalid('interactiveMode', 'Never or IfAvailable, because the plugin is given no terminal')
  }
  const program = programOf(exec, context)
  const name = path.basename(program.command)

  return async () => {
    const run = await runProgram(program, context.timeoutMs, context.signal)
    context.signal.throwIfAborted()
    const credential = run.ending.how === 'exited' && run.ending.code === 0 && credentialIn(run.stdout)
    if (credential) return credential
    const advice = adviceOn(run, exec.text('installHint'))
    const sentence = say`The kubeconfig's credential plugin ${name} ${faultOf(run, context.timeoutMs)}.`
    throw new AccessError('access/unauthorized', sentence, advice && { advice })
  }
}

function programOf(exec: Section, context: PluginContext): Program {
  const command = exec.requiredText('command')
  const isPath = path.basename(command) !== command
  const variables = exec.sections('env').map((each) => [each.requiredText('name'), each.text('value') ?? ''])
  const info = {
    kind: 'ExecCredential',
    apiVersion: exec.text('apiVersion') ?? 'client.authentication.k8s.io/v1beta1',
    spec: { interactive: false, cluster: exec.flag('provideClusterInfo') ? clusterInfo(context) : undefined }
  }
  return {
    command: (isPath && exec.file('command')) || command,
    args: exec.texts('args'),
    env: { ...context.env, ...Object.fromEntries(variables), KUBERNETES_EXEC_INFO: JSON.stringify(info) }
  }
}

function clusterInfo({ cluster, tls }: PluginContext): object {
  const extension = cluster
    .sections('extensions')
    .find((each) => each.text('name') === 'client.authentication.k8s.io/exec')
  return {
    server: cluster.raw('server'),
    'tls-server-name': cluster.raw('tls-server-name'),
    'insecure-skip-tls-verify': cluster.raw('insecure-skip-tls-verify'),
    'certificate-authority-data': tls.ca?.toString('base64'),
    'proxy-url': cluster.raw('proxy-url'),
    config: extension?.raw('extension')
  }
}

function credentialIn(stdout: string): Credential | undefined {
  const status = parseJson<ExecCredential>(stdout)?.status
  const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '')
  const token = textOf(status?.token)
  const pair = { cert: textOf(status?.clientCertificateData), key: textOf(status?.clientKeyData) }
  const credential = {
    token: isSendable(token) ? token : undefined,
    certificate: isKeyPair(pair) ? pair : undefined,
    expiresAt: Date.parse(textOf(status?.expirationTimestamp)) || undefined
  }
  return credential.token || credential.certificate ? credential : undefined
}

/** Never quotes stdout, where a credential would be. */
function faultOf({ ending }: ProgramRun, timeoutMs: number): Prose {
  if (ending.how === 'not-started') {
    return ending.code === 'ENOENT' ? say`was not found` : say`could not be started (${ending.code})`
  }
  if (ending.how === 'timed-out') return say`gave no answer in ${duration(timeoutMs)}, and may be waiting for a login`
  if (ending.how !== 'exited') return say`printed without end`
  if (ending.code === null) return say`was killed`
  if (ending.code !== 0) return say`failed with exit code ${ending.code}`
  return say`printed no ${'ExecCredential'} with a token, or with a client certificate and its key`
}

function adviceOn({ ending, stderr }: ProgramRun, installHint: string | undefined): Prose | undefined {
  if (ending.how === 'not-started') {
    const hint = installHint && say` The kubeconfig's hint: ${installHint.trim()}`
    return say`Install it in an earlier step, as an executable on the ${'PATH'}.${hint}`
  }
  // Lines are dropped whole: a credential that was cut short would slip past the redactor.
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() && line.length <= LONGEST_LINE_QUOTED)
  return lines.length > 0 ? say`It said: ${lines.slice(-STDERR_LINES_QUOTED).join(' ')}` : undefined
}
