import { orUndefined } from '../../errors.js'
import type { WorkloadRef } from '../../kube/resources.js'
import { unique } from '../../lists.js'
import type { Redactor } from '../../redact/redactor.js'
import { SECOND } from '../../time.js'
import type { Call, CallEnd, ClusterChoice } from '../call.js'
import { type HelmArgs, readHelmArgs } from '../helm-args.js'
import { type KubectlArgs, readKubectlArgs } from '../kubectl-args.js'
import { isExpected } from '../release/failed-call.js'
import { helmObjects } from '../release/helm.js'
import { type HandledObject, kubectlObjects, namespacesOf, statedObjects } from '../release/kubectl.js'
import type { ParsedManifest } from '../release/manifests.js'
import type { CallResult, Destination, ReleaseObject } from '../release/release.js'
import { askHelm, type HelmAnswer, isBeforeItsEnd } from './ask-helm.js'
import { hashCallFiles } from './call-files.js'
import { type CallManifests, descriptorOf, readCallManifests, readCopy } from './call-manifests.js'
import { imagesNamedIn, variablesIn } from './call-variables.js'
import { readFlagSecrets, secretFilesOf } from './flag-secrets.js'
import type { CallHandler } from './serve-call.js'
import type { Copied, Ended, Permission } from './wrapper.js'

export interface CallContext {
  redactor: Redactor
  /** Where a call goes. Resolves once those namespaces have been listed; `undefined` stands for the call's own. */
  watch(call: Call, choice: ClusterChoice, namespaces: readonly (string | undefined)[]): Promise<Destination>
  /** Notes the metadata of Secrets that a call is about to write. Never rejects. */
  readSecrets(call: Call, secrets: readonly { namespace: string; name: string }[]): Promise<void>
  /** Whether it was there before the command, if the state before shows that. */
  existed(object: ReleaseObject): boolean | undefined
}

const MIB = 2 ** 20
/** Helm does not record that it has applied everything. It takes well under this for a release, and for each object. */
const TIME_TO_APPLY = { release: 10 * SECOND, object: 0.25 * SECOND }

/** One call, from its start to what it did. */
export class RecordedCall implements CallHandler {
  readonly inputs: number[]
  result: CallResult
  /** Some of its manifests were past a limit. */
  isIncomplete = false
  private readonly kubectl?: KubectlArgs
  private readonly helm?: HelmArgs
  private manifests?: CallManifests
  private stdin?: string
  private pid?: number
  private asking: Promise<void> = Promise.resolve()
  private isStopping = false

  /** `mayKeep` is asked before that many characters are kept. */
  constructor(
    readonly call: Call,
    private readonly context: CallContext,
    private readonly mayNest: boolean,
    private readonly mayKeep: (length: number) => boolean
  ) {
    const { program, args, env } = call
    if (program === 'kubectl') this.kubectl = readKubectlArgs(args)
    if (program === 'helm') this.helm = readHelmArgs(args, env)
    const { verb = args[0] ?? '', effect = verb === 'build' ? 'render' : 'read' } = this.kubectl ?? this.helm ?? {}
    this.result = { call, verb, effect, objects: [] }
    const files =
      this.kubectl && this.readsManifests
        ? [...this.kubectl.files, ...secretFilesOf(this.kubectl)]
        : effect === 'write'
          ? this.helm?.valueFiles.filter((file) => file === '-')
          : []
    this.inputs = unique((files ?? []).flatMap((file) => descriptorOf(file) ?? []))
  }

  private get readsManifests(): boolean {
    return this.kubectl !== undefined && (this.result.effect === 'write' || this.result.effect === 'wait')
  }

  async prepare(copies: Copied): Promise<Permission> {
    const { call, context, kubectl, result } = this
    const { effect } = result
    const args = kubectl ?? this.helm
    // Before any wait, since the script may be printing them already.
    context.redactor.hideEnvironment(call.env)
    for (const [name, value] of args ? variablesIn(args) : []) context.redactor.hideVariable(name, value)
    if (args) context.redactor.keepImages(imagesNamedIn(args))
    if (kubectl && this.readsManifests) this.manifests = await readCallManifests(call, kubectl, copies)
    this.stdin = kubectl ? this.manifests?.stdin : await readCopy(copies[0])
    const namespaces = namespacesOf(this.manifests?.objects ?? [])
    // A Helm plugin that deploys does so by calling Helm.
    const goesToCluster = effect === 'write' || effect === 'wait' || (effect === 'unknown' && kubectl)
    const destination = args && goesToCluster ? await context.watch(call, args.cluster, namespaces) : undefined
    if (kubectl && destination && effect === 'write') {
      const secrets = statedObjects(kubectl, this.manifests?.objects ?? []).filter(({ kind }) => kind === 'Secret')
      await context.readSecrets(
        call,
        secrets.map(({ name, namespace = destination.namespace }) => ({ name, namespace }))
      )
    }
    const name = effect === 'write' ? this.helm?.release : undefined
    const helm = destination && name ? { ...destination, name, call: call.id, history: [] } : undefined
    const files = args && destination && effect !== 'wait' ? await hashCallFiles(call, args, copies) : undefined
    this.result = { ...result, destination, helm, input: this.manifests?.input, files }
    this.isIncomplete = Boolean(this.manifests?.incomplete)
    const publicNames = [destination?.namespace, name, ...namespaces].flatMap((each) => each ?? [])
    context.redactor.learn({ containers: [{ command: [call.program, ...call.args] }] }, publicNames)
    context.redactor.hideSecretData(this.manifests?.secrets ?? [], namesOf(this.manifests?.objects))
    if (kubectl)
      context.redactor.hideSecretData(await readFlagSecrets(call, kubectl, copies), kubectl.operands.slice(-1))
    return {
      bytes: effect === 'read' ? [0, MIB / 16] : [4 * MIB, MIB],
      keepsWrappers: effect === 'unknown' && this.mayNest
    }
  }

  onRunning(pid: number): void {
    this.pid = pid
  }

  onEnd(ended: Ended): void {
    const { call, kubectl, stdin } = this
    const end: CallEnd = { ...ended, at: Date.now(), stdin }
    call.end = end
    if (kubectl) {
      const objects = this.placed(kubectlObjects(kubectl, this.manifests?.objects ?? [], end))
      const hasWritten = this.result.effect === 'unknown' && objects.length > 0
      this.result = { ...this.result, objects, ...(hasWritten && { effect: 'write' }) }
    } else this.asking = this.asking.then(() => this.ask())
    if (end.exitCode !== 0 && isExpected(this.result)) {
      const objects = this.result.objects.filter(({ action }) => action !== 'refused')
      this.result = { ...this.result, objects, helm: undefined, expected: true }
    }
    this.manifests = this.stdin = undefined
    if (this.mayKeep(end.stdout.length + end.stderr.length + (stdin?.length ?? 0))) return
    call.end = { ...end, stdout: '', stdin: undefined, stderr: end.exitCode === 0 ? '' : end.stderr }
  }

  /** Helm stores its release before it applies it, so one that is still running can be asked too. */
  catchUp(): Promise<void> {
    const isDue = (): boolean => !this.call.end && this.pid !== undefined && !this.result.helm?.revision
    if (isDue()) this.asking = this.asking.then(() => (isDue() ? this.ask() : undefined))
    return this.asking
  }

  /**
   * Sends Helm one SIGTERM, if it is only waiting for this workload. That it wrote the workload shows that the hooks
   * before the release are over.
   */
  async stopIfWaitingFor({ kind, namespace, name }: WorkloadRef, age: number): Promise<boolean> {
    const { call, pid } = this
    const { helm, objects, stopped } = this.result
    if (!this.helm?.waits || !helm?.revision || !pid || call.end || stopped || this.isStopping) return false
    const isIts = objects.some(
      (each) => !each.hook && each.kind === kind && each.namespace === namespace && each.name === name
    )
    const hasRunFor = Math.min(age, Date.now() - call.startedAt)
    if (!isIts || hasRunFor < TIME_TO_APPLY.release + objects.length * TIME_TO_APPLY.object) return false
    this.isStopping = true
    const stops = (await isBeforeItsEnd(call, helm.name, helm.revision)) && !call.end
    this.isStopping = false
    if (stops) this.result = { ...this.result, stopped: orUndefined(() => process.kill(pid, 'SIGTERM')) }
    return stops
  }

  private async ask(): Promise<void> {
    const { call, context } = this
    const { destination, verb, effect } = this.result
    // Helm prints a name that it made up.
    const name = this.helm?.release ?? /^NAME: (\S+)$/m.exec(call.end?.stdout ?? '')?.[1]
    if (effect !== 'write' || !destination || !name) return
    const { history, revision, contents, secrets, incomplete } =
      verb === 'uninstall' ? NO_ANSWER : await askHelm(call, name)
    if (this.result.expected) return
    context.redactor.hideSecretData(secrets, namesOf(contents?.objects))
    this.isIncomplete = incomplete
    const objects = this.placed(contents ? helmObjects(contents, call.end, this.result.stopped) : [])
    this.result = { ...this.result, objects, helm: { ...destination, name, call: call.id, revision, history } }
  }

  private placed(objects: readonly HandledObject[]): CallResult['objects'] {
    const { destination } = this.result
    if (!destination) return []
    return objects.map((handled) => {
      const namespace = handled.namespace ?? destination.namespace
      const object = { ...destination, ...handled, namespace, call: this.call.id }
      // A server-side apply prints the same for both.
      return object.action === 'changed' && this.context.existed(object) === false
        ? { ...object, action: 'created' }
        : object
    })
  }
}

/** A Secret may hold the name of a Service, which the report must still be able to show. */
function namesOf(objects: readonly ParsedManifest[] = []): string[] {
  return objects.flatMap(({ manifest }) => manifest.metadata.name ?? [])
}

const NO_ANSWER: HelmAnswer = { history: [], secrets: [], incomplete: false }
