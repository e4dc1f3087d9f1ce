import type { Causes } from '../cause.js'

export const IMAGE = {
  'image/not-found': {
    certainty: 'likely',
    sign: 'The registry has no such tag or repository',
    fix: 'Push the image or correct its name'
  },
  'image/unauthorized': {
    certainty: 'likely',
    sign: 'The registry answers 401 or 403. Some answer so for a missing repository too, and the report then says both',
    fix: "The last good revision's `imagePullSecrets`, or a valid pull secret"
  },
  'image/rate-limited': {
    certainty: 'possible',
    sign: 'The registry answers 429',
    fix: 'Pull with credentials, or from a mirror'
  },
  'image/registry-unreachable': {
    certainty: 'possible',
    sign: 'A DNS, TLS, network, proxy or 5xx error during the pull, or a registry that the node blocks',
    fix: "Correct the host, or the nodes' route to it"
  },
  'image/slow-pull': {
    certainty: 'possible',
    sign: 'The pull ends in `context canceled` or `context deadline exceeded`',
    fix: 'A smaller image, or a faster connection to the registry'
  },
  'image/incomplete': {
    certainty: 'possible',
    waits: '`grace` where the registry lacks a layer, else the deadline',
    sign: "The tag exists, but a layer is missing from the registry or from the node's copy",
    fix: 'Push the image again, or remove it from the node'
  },
  'image/invalid-name': {
    certainty: 'certain',
    sign: 'The reference does not parse, as with a variable that was not filled in; or CRI-O refuses a name without a registry',
    fix: 'The name in lower case or with its registry where that is all, else correct it'
  },
  'image/wrong-platform': {
    certainty: 'certain',
    waits: 'At once. As a crash loop where only the log says so',
    sign: "No manifest for the node's platform, or `exec format error`",
    fix: "Build for the nodes' platform"
  },
  'image/never-pull': {
    certainty: 'certain',
    sign: '`imagePullPolicy: Never`, and the node lacks the image',
    fix: '`imagePullPolicy: IfNotPresent`'
  }
} as const satisfies Causes
