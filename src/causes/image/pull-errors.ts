import { latest } from '../../kube/events.js'
import { parseImage } from '../../kube/image.js'
import { say } from '../../prose.js'
import type { ContainerEvidence } from '../evidence.js'
import type { Fault } from '../fault.js'
import { changed, restoreFields } from '../fixes.js'
import { shortName } from './reference.js'
import { checkImage, imageOf } from './wording.js'

type PullRule = (evidence: ContainerEvidence, image: string, error: string) => Fault

/** A proxy that refuses CONNECT leaves only the text of its status. A registry's own answer comes with a number. */
const PROXY_REFUSAL =
  /\b(Head|Get|Post) "*: (Forbidden|Proxy Authentication Required|Method Not Allowed|Bad Gateway|Service Unavailable|Gateway Time-?out)|proxyconnect/
const NO_CREDENTIALS = /anonymous token|no basic auth credentials/

// In this order: a platform mismatch also ends in "not found", and "not found" outweighs a 401 beside it.
const PULL_ERRORS: [RegExp, PullRule][] = [
  [/short[- ]name (mode is enforcing|resolution enforced|.*did not resolve to an alias)/, shortName],
  [/no match for platform|no image found in (image index|manifest list)|no matching manifest for/, wrongPlatform],
  [/too ?many ?requests|\b429\b|rate limit|rate exceeded|quota exceeded/i, rateLimited],
  [/is blocked in/, blocked],
  [PROXY_REFUSAL, unreachable],
  // These come after the tag was found.
  [/could not fetch content descriptor.*not found|blob unknown|unknown blob/, missingLayer],
  [/content digest \S+ not found|parent snapshot \S+ does not exist|layer not known/, damagedOnNode],
  [/failed to (copy|extract).*context (cancell?ed|deadline exceeded)/, slowPull],
  [/: not found|manifest unknown|name unknown|manifest for\s+not found|\b404\b/i, notFound],
  [/no basic auth credentials/, unauthorized],
  [/does not exist or may require|requested access to the resource is denied|or it may not exist/, missingOrPrivate],
  [/\b40[13]\b|unauthorized|authentication required|denied|forbidden/i, unauthorized],
  [
    /failed to do request|pinging (container|docker) registry|x509|no such host|server misbehaving|timeout|connection re|unreachable|HTTPS client|\b50\d\b|EOF|dial tcp/,
    unreachable
  ],
  [/context (cancell?ed|deadline exceeded)/, slowPull],
  // Asking for a token can fail on the network too.
  [/auth token|bearer token/i, unauthorized]
]

export function explainPullError(evidence: ContainerEvidence, image: string, error: string): Fault {
  const wording = error
    // CRI-O puts its mirrors' errors before that of the registry itself.
    .replace(/\(Mirrors also failed: \[[\s\S]*?\]\)/g, '')
    // A tag, digest or URL can hold "401" or "denied" by chance.
    .replaceAll(image, '')
    .replace(/https?:\/\/[^\s"]*[^\s":]|\S*[/@]\S*[^\s:]|(?<=manifest )\S+(?= in )|\d+\.\d+\.\d+\.\d+(:\d+)?/g, '')
  const rule = PULL_ERRORS.find(([pattern]) => pattern.test(wording))?.[1] ?? unexplained
  return rule(evidence, image, wording)
}

function notFound(evidence: ContainerEvidence, image: string): Fault {
  const before = evidence.before?.image
  const otherRepository = before && parseImage(before).repository !== parseImage(image).repository
  const hint = otherRepository
    ? say` The last good revision used another repository, ${parseImage(before).repository}.`
    : say``
  return {
    cause: 'image/not-found',
    title: say`${imageOf(evidence, image)} is not in the registry`,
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
    : secrets && sentCredentials(error)
      ? say`The registry refused the credentials. Renew pull secret ${secrets}, or give it access to this repository.`
      : secrets
        ? say`Pull secret ${secrets} holds no credentials for ${registry}. Add them.`
        : say`The pod has no ${'imagePullSecrets'}. Add one for ${registry}, or give the nodes access to it.`
  return {
    cause: 'image/unauthorized',
    title: missingSecret
      ? say`the registry refuses ${imageOf(evidence, image)}, and a pull secret is missing`
      : say`the registry refuses to serve ${imageOf(evidence, image)} without valid credentials`,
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

/** The kubelet tries each login that it has and joins the errors. On AKS one of the logins is always empty. */
function sentCredentials(error: string): boolean {
  const [, ...tries] = error.split('failed to pull and unpack image')
  return /oauth token/.test(error) || (tries.length ? tries : [error]).some((each) => !NO_CREDENTIALS.test(each))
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
    title: say`${imageOf(evidence, image)} was not built for the node's platform`,
    advice: say`Build it for the nodes too, for example with ${'docker buildx build --platform linux/amd64,linux/arm64'}.`,
    commands: checkImage(image)
  }
}

function rateLimited(evidence: ContainerEvidence, image: string): Fault {
  return {
    cause: 'image/rate-limited',
    title: say`the registry is limiting pulls of ${imageOf(evidence, image)}`,
    advice: say`Pull from ${parseImage(image).registry} with an ${'imagePullSecrets'} entry, which raises the limit, or copy the image to a registry of your own.`,
    outside: true
  }
}

function unreachable(evidence: ContainerEvidence, image: string, error: string): Fault {
  const { registry } = parseImage(image)
  const before = evidence.before?.image && parseImage(evidence.before.image).registry
  const check = /x509|HTTPS client/.test(error)
    ? say`The node doesn't trust the registry's TLS. Give it a certificate that the nodes trust.`
    : PROXY_REFUSAL.test(error)
      ? say`The nodes' proxy did not connect to it. Ask the cluster's administrator to allow this registry in the proxy.`
      : say`Check that the registry is up, and the nodes' DNS, firewall and proxy.`
  return {
    cause: 'image/registry-unreachable',
    title: say`the node can't reach registry ${registry} for ${imageOf(evidence, image)}`,
    advice:
      before && before !== registry
        ? say`Check the host's name: the last good revision pulled from ${before}. ${check}`
        : check,
    outside: before === registry
  }
}

function blocked(evidence: ContainerEvidence, image: string): Fault {
  const { registry } = parseImage(image)
  return {
    cause: 'image/registry-unreachable',
    title: say`the node's settings block registry ${registry}, so it can't pull ${imageOf(evidence, image)}`,
    advice: say`Copy the image to a registry or mirror that the cluster allows, or ask the cluster's administrator to allow this one.`,
    certainty: 'likely'
  }
}

function missingLayer(evidence: ContainerEvidence, image: string): Fault {
  return {
    cause: 'image/incomplete',
    title: say`the registry has ${imageOf(evidence, image)}, but a part of it is missing`,
    advice: say`Push ${image} again. The push may have been interrupted, or a clean-up in the registry may have removed a layer.`,
    commands: checkImage(image),
    certainty: 'likely'
  }
}

function damagedOnNode(evidence: ContainerEvidence, image: string): Fault {
  const { nodeName } = evidence.pod.spec
  return {
    cause: 'image/incomplete',
    confidence: 'medium',
    title: say`the node's copy of ${imageOf(evidence, image)} is damaged`,
    advice: say`The tag exists. Ask the cluster's administrator to remove the image from node ${nodeName}, or to replace the node. If other nodes fail too, push the image again.`,
    outside: true
  }
}

function slowPull(evidence: ContainerEvidence, image: string): Fault {
  return {
    cause: 'image/slow-pull',
    title: say`the pull of ${imageOf(evidence, image)} was too slow or stopped, so the node cancelled it`,
    advice: say`The node will try again. If that fails too, check its connection to ${parseImage(image).registry} and its disk, make the image smaller, or use a registry that is nearer.`
  }
}

function unexplained(evidence: ContainerEvidence, image: string, error: string): Fault {
  return {
    cause: 'rollout/unknown',
    confidence: 'low',
    title: say`the node can't pull ${imageOf(evidence, image)}`,
    certainty: /pull QPS exceeded/.test(error) ? 'starting' : undefined,
    commands: checkImage(image)
  }
}
