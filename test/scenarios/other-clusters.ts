// Constructed: what the lab can't produce. Each is a recording with the words of another runtime, proxy or platform.
const REF = 'registry.example.com/shop/app:v2'
const HEAD = 'Head "https://registry.example.com/v2/shop/app/manifests/v2"'
const DIGEST = `sha256:${'4a01'.repeat(16)}`
const containerd = (text) => `failed to pull and unpack image "${REF}": ${text}`
const resolving = (text) => containerd(`failed to resolve reference "${REF}": ${text}`)
const mirrors = (text) =>
  `initializing source docker://${REF}: (Mirrors also failed: [mirror.example.com/app:v2: reading manifest v2 in mirror.example.com/app: manifest unknown]\n[b.example.com/app:v2: name unknown]): ${REF}: ${text}`
const ANONYMOUS = resolving('failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized')

const pull = (name, cause, message, says) => ({
  name,
  cause,
  says,
  from: 'image-not-found',
  replace: /rpc error: code = NotFound.*/,
  message
})
const withSecret = (name, message, says) => ({
  ...pull(name, 'image/unauthorized', message, says),
  pod: { imagePullSecrets: [{ name: 'pull' }] }
})

export const otherClusters = [
  pull(
    'a layer that the node lost',
    'image/incomplete',
    `failed to unpack image on snapshotter overlayfs: content digest ${DIGEST}: not found`,
    /node's copy .* is damaged/
  ),
  pull(
    'a layer that the registry lost',
    'image/incomplete',
    containerd(
      `failed to copy: httpReadSeeker: failed open: could not fetch content descriptor ${DIGEST} (application/vnd.oci.image.layer.v1.tar+gzip) from remote: not found`
    ),
    /a part of it is missing/
  ),
  pull(
    'a proxy that refuses',
    'image/registry-unreachable',
    resolving(`failed to do request: ${HEAD}: Forbidden`),
    /allow this registry in the proxy/
  ),
  pull(
    'a proxy that wants a login',
    'image/registry-unreachable',
    'Error response from daemon: Get "https://registry.example.com/v2/": Proxy Authentication Required',
    /in the proxy/
  ),
  pull(
    'a registry that refuses, through Docker',
    'image/unauthorized',
    `Error response from daemon: ${HEAD}: denied: Forbidden`,
    /credentials/
  ),
  pull(
    'mirrors, then no route',
    'image/registry-unreachable',
    mirrors(
      'error pinging docker registry registry.example.com: Get "https://registry.example.com/v2/": dial tcp [2001:db8::1]:443: i/o timeout'
    ),
    /can't reach/
  ),
  pull(
    'mirrors, then a blocked registry',
    'image/registry-unreachable',
    mirrors(
      'registry registry.example.com is blocked in /etc/containers/registries.conf or /etc/containers/registries.conf.d'
    ),
    /settings block registry/
  ),
  pull(
    'mirrors, then a refused login',
    'image/unauthorized',
    mirrors('unauthorized: authentication required'),
    /credentials/
  ),
  pull(
    'mirrors, then no such tag',
    'image/not-found',
    mirrors('reading manifest v2 in registry.example.com/shop/app: manifest unknown'),
    /not in the registry/
  ),
  pull(
    'a cancelled pull',
    'image/slow-pull',
    `rpc error: code = Canceled desc = ${containerd('failed to copy: httpReadSeeker: failed open: failed to do request: context canceled')}`,
    /too slow/
  ),
  pull(
    'a pull that ran out of time',
    'image/slow-pull',
    'rpc error: code = Unknown desc = context deadline exceeded',
    /too slow/
  ),
  pull(
    'a registry that never answers',
    'image/registry-unreachable',
    resolving(`failed to do request: ${HEAD}: context deadline exceeded`),
    /can't reach/
  ),
  withSecret(
    'a refused secret beside an empty login',
    `[${resolving('failed to authorize: failed to fetch oauth token: unexpected status: 401 Unauthorized')}, ${ANONYMOUS}]`,
    /Renew pull secret/
  ),
  withSecret('only empty logins', `[${ANONYMOUS}, ${ANONYMOUS}]`, /holds no credentials/),
  {
    name: 'a user ID that OpenShift refuses',
    cause: 'create/security-context-constraint',
    from: 'pod-security-refuses-the-pod-level',
    replace: /violates PodSecurity.*/,
    message:
      'unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount, provider restricted-v2: .containers[0].runAsUser: Invalid value: 101: must be in the ranges: [1000680000, 1000689999], provider "hostmount-anyuid": Forbidden: not usable by user or serviceaccount]',
    says: /\[\{"op":"remove","path":"\/spec\/template\/spec\/securityContext\/runAsUser"\}\]/
  }
]
