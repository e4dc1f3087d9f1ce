import { firstSeen, lastSeen, latest, messageOf } from '../../kube/events.js'
import { parseImage, shortImage } from '../../kube/image.js'
import { say } from '../../prose.js'
import { MINUTE } from '../../time.js'
import { type ContainerEvidence, containerEvidence } from '../evidence.js'
import { type Fault, holdUntil, quoteEvent, quoteText } from '../fault.js'
import { changed, inspect, patch, restoreFields } from '../fixes.js'

export const LONGEST_PULL = 15 * MINUTE

const PULL_REASONS = /^(ErrImagePull|ImagePullBackOff|RegistryUnavailable|SignatureValidationFailed|ImageInspectError)$/

type PullRule = (evidence: ContainerEvidence, image: string, error: string) => Fault

// In this order: a platform mismatch also ends in "not found", and "not found" outweighs a 401 beside it.
const PULL_ERRORS: [RegExp, PullRule][] = [
  [/no match for platform|no image found in (image index|manifest list)|no matching manifest for/, wrongPlatform],
  [/too ?many ?requests|\b429\b|rate limit|rate exceeded|quota exceeded/i, rateLimited],
  [/: not found|manifest unknown|name unknown|manifest for\s+not found|\b404\b/i, notFound],
  [/no basic auth credentials/, unauthorized],
  [/does not exist or may require|requested access to the resource is denied|or it may not exist/, missingOrPrivate],
  [/\b40[13]\b|unauthorized|authentication required|denied|forbidden/i, unauthorized],
  [
    /failed to do request|pinging container registry|x509|no such host|server misbehaving|timeout|connection re|unreachable|HTTPS client|\b50\d\b|EOF|dial tcp/,
    unreachable
  ],
  // Asking for a token can fail on the network too.
  [/auth token|bearer token/i, unauthorized]
]

export function imageFault(evidence: ContainerEvidence): Fault | undefined {
  const { reason = '', message } = evidence.status.state?.waiting ?? {}
  const image = evidence.container.image ?? ''
  const fields = [evidence.field('image')]
  if (reason === 'InvalidImageName') return { fields, quotes: quoteText(message), ...invalidName(evidence, image) }
  if (reason === 'ErrImageNeverPull') return { quotes: quoteText(message), ...neverPull(evidence, image) }
  if (!PULL_REASONS.test(reason)) return undefined

  const failure = latest(evidence.containerEvents, 'Failed', /^Failed to pull image/)
  const error = evidence.history.pullError ?? (messageOf(failure) || message || reason)
  // A tag, digest or URL can hold "401" or "denied" by chance.
  const wording = error
    .replaceAll(image, '')
    .replace(/https?:\/\/[^\s"]*[^\s":]|\S*[/@]\S*[^\s:]|(?<=manifest )\S+(?= in )|\d+\.\d+\.\d+\.\d+(:\d+)?/g, '')
  const rule = PULL_ERRORS.find(([pattern]) => pattern.test(wording))?.[1] ?? unexplained
  const pulling = latest(evidence.containerEvents, 'Pulling')
  const outcome = evidence.containerEvents.findLast(({ reason }) => reason === 'Failed' || reason === 'BackOff')
  // The status keeps the old error while a new attempt is downloading.
  const retrying = pulling && outcome && lastSeen(pulling) > lastSeen(outcome)
  const repeats = quoteEvent(failure)[0]
  return {
    fields,
    quotes: [{ ...repeats, text: error }],
    since: failure && firstSeen(failure),
    holds: holdUntil(retrying ? lastSeen(pulling) + LONGEST_PULL : undefined),
    ...rule(evidence, image, wording)
  }
}

function of(evidence: ContainerEvidence, image: string): Fault['title'] {
  return evidence.pod.spec.containers.length > 1 || evidence.role !== 'container'
    ? say`image ${shortImage(image)} of ${evidence.subject}`
    : say`image ${shortImage(image)}`
}

function checkImage(image: string): Fault['commands'] {
  return [
    inspect(say`Shows whether the image exists, and for which platforms, when run with access to the registry.`, [
      'docker',
      'buildx',
      'imagetools',
      'inspect',
      image
    ])
  ]
}

function notFound(evidence: ContainerEvidence, image: string): Fault {
  const before = evidence.before?.image
  const otherRepository = before && parseImage(before).repository !== parseImage(image).repository
  const hint = otherRepository
    ? say` The last good revision used another repository, ${parseImage(before).repository}.`
    : say``
  return {
    cause: 'image/not-found',
    title: say`${of(evidence, image)} is not in the registry`,
    advice:
      before === image
        ? say`The last good revision ran ${image}, so it was probably removed from the registry. Push it again.`
        : say`Check that the build pushed ${image} before this deploy, or correct the name.${hint}`,
    outside: before === image,
    commands: checkImage(image)
  }
}

function unauthorized(evidence: ContainerEvidence, image: string, error: string): Fault {
  const { registry, repository } = parseImage(image)
  const secrets = (evidence.pod.spec.imagePullSecrets ?? []).map(({ name }) => name).join(', ')
  const missingSecret = latest(evidence.podEvents, 'FailedToRetrieveImagePullSecret')
  const known = evidence.before?.image && parseImage(evidence.before.image).repository === repository
  const sameRegistry = !evidence.before?.image || parseImage(evidence.before.image).registry === registry
  const mayBeMissing =
    !known &&
    say` Some registries answer the same for a repository that doesn't exist, so check the name ${repository} too.`
  const problem = missingSecret
    ? say`Create the missing pull secret in this namespace; the pod names ${secrets}.`
    : secrets && !/anonymous token|no basic auth credentials/.test(error)
      ? say`The registry refused the credentials. Renew pull secret ${secrets}, or give it access to this repository.`
      : secrets
        ? say`Pull secret ${secrets} holds no credentials for ${registry}. Add them.`
        : say`The pod has no ${'imagePullSecrets'}. Add one for ${registry}, or give the nodes access to it.`
  return {
    cause: 'image/unauthorized',
    title: missingSecret
      ? say`the registry refuses ${of(evidence, image)}, and a pull secret is missing`
      : say`the registry refuses to serve ${of(evidence, image)} without valid credentials`,
    advice: say`${problem}${mayBeMissing}`,
    commands: checkImage(image),
    outside:
      Boolean(known) &&
      !changed(evidence, ['spec', 'imagePullSecrets']) &&
      !changed(evidence, ['spec', 'serviceAccountName']),
    ...(sameRegistry &&
      evidence.good?.template.spec.imagePullSecrets &&
      restoreFields(evidence, [['spec', 'imagePullSecrets']], say`${'imagePullSecrets'}`))
  }
}

function missingOrPrivate(evidence: ContainerEvidence, image: string, error: string): Fault {
  const { repository } = parseImage(image)
  // A repository that the last good revision pulled from exists.
  if (evidence.before?.image && parseImage(evidence.before.image).repository === repository)
    return unauthorized(evidence, image, error)
  return {
    cause: 'image/unauthorized',
    confidence: 'medium',
    title: say`repository ${repository} either doesn't exist or is private`,
    advice: say`The registry gives one answer for both. Look the image up while logged in: if it is found, the pod needs an ${'imagePullSecrets'} entry; if not, correct the name.`,
    commands: checkImage(image)
  }
}

function wrongPlatform(evidence: ContainerEvidence, image: string): Fault {
  return {
    cause: 'image/wrong-platform',
    title: say`${of(evidence, image)} was not built for the node's platform`,
    advice: say`Build it for the nodes too, for example with ${'docker buildx build --platform linux/amd64,linux/arm64'}.`,
    commands: checkImage(image)
  }
}

function rateLimited(evidence: ContainerEvidence, image: string): Fault {
  return {
    cause: 'image/rate-limited',
    title: say`the registry is limiting pulls of ${of(evidence, image)}`,
    advice: say`Pull from ${parseImage(image).registry} with an ${'imagePullSecrets'} entry, which raises the limit, or copy the image to a registry of your own.`,
    outside: true
  }
}

function unreachable(evidence: ContainerEvidence, image: string, error: string): Fault {
  const { registry } = parseImage(image)
  const before = evidence.before?.image && parseImage(evidence.before.image).registry
  const check = /x509|HTTPS client/.test(error)
    ? say`The node doesn't trust the registry's TLS. Give it a certificate that the nodes trust.`
    : say`Check that the registry is up, and the nodes' DNS, firewall and proxy.`
  return {
    cause: 'image/registry-unreachable',
    title: say`the node can't reach registry ${registry} for ${of(evidence, image)}`,
    advice:
      before && before !== registry
        ? say`Check the host's name: the last good revision pulled from ${before}. ${check}`
        : check,
    outside: before === registry
  }
}

function unexplained(evidence: ContainerEvidence, image: string, error: string): Fault {
  return {
    cause: 'rollout/unknown',
    confidence: 'low',
    title: say`the node can't pull ${of(evidence, image)}`,
    certainty: /pull QPS exceeded/.test(error) ? 'starting' : undefined,
    commands: checkImage(image)
  }
}

/** The pod's containers with the same image, which one fix must fix together. */
function sharing(evidence: ContainerEvidence): ContainerEvidence[] {
  return containerEvidence(evidence).filter(({ container }) => container.image === evidence.container.image)
}

function invalidName(evidence: ContainerEvidence, image: string): Fault {
  const { repository } = parseImage(image)
  const corrected = image.replace(repository, () => repository.toLowerCase()).trim()
  const correctable = corrected !== image && /^[a-z0-9][\w./:@-]*\w$/.test(corrected)
  const edits = correctable ? sharing(evidence).map(({ field }) => ({ path: field('image'), value: corrected })) : []
  return {
    cause: 'image/invalid-name',
    title: say`${image} is not a valid image name, in ${evidence.subject}`,
    advice: /[$#{<%]|:$/.test(image)
      ? say`A variable in it was not filled in. Check the step that renders the manifest.`
      : say`Write it as ${'registry/repository:tag'}, with a lower-case repository and only letters, digits, ${'_'}, ${'.'} and ${'-'} in the tag.`,
    ...patch(
      evidence,
      edits,
      say`Write it as ${corrected}: a repository's name must be in lower case.`,
      say`Sets the image to ${corrected}.`
    )
  }
}

function neverPull(evidence: ContainerEvidence, image: string): Fault {
  const edits = sharing(evidence)
    .filter(({ container }) => container.imagePullPolicy === 'Never')
    .map(({ field }) => ({ path: field('imagePullPolicy'), value: 'IfNotPresent' }))
  return {
    cause: 'image/never-pull',
    title: say`${of(evidence, image)} is not on the node, and ${'imagePullPolicy: Never'} forbids pulling it`,
    ...patch(
      evidence,
      edits,
      say`Set ${'imagePullPolicy: IfNotPresent'}, or load the image onto the nodes.`,
      say`Lets the node pull the image.`
    )
  }
}
