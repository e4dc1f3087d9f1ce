import type { Causes } from '../cause.js'

export const DEPLOY = {
  'deploy/invalid-manifest': {
    sign: 'The `deploy` command failed on bad YAML, an unknown field, a wrong type or a bad value',
    fix: 'Correct the field that the report names'
  },
  'deploy/immutable-field': {
    sign: "It changes what can't change: a selector, a Job's template, a StatefulSet's claims, a `clusterIP`",
    fix: 'Restore the field, or delete the object as the report shows and deploy again'
  },
  'deploy/unknown-kind': {
    sign: 'A CustomResourceDefinition is missing, or the cluster no longer serves the API version',
    fix: 'Install the definition first, or use the `apiVersion` that the report gives'
  },
  'deploy/template-error': {
    sign: 'Helm or kustomize could not render the manifests',
    fix: 'Correct the file or the value that the report names'
  },
  'deploy/release-locked': {
    sign: 'Helm says that another operation is in progress',
    fix: 'Wait for it. If it was killed, `helm rollback` unlocks the release'
  },
  'deploy/conflict': {
    sign: 'Another release or field manager owns the object, it already exists or has changed meanwhile, or its node port is taken',
    fix: 'Leave it to its owner, or take it over'
  },
  'deploy/forbidden': {
    sign: "RBAC refuses one of the command's requests",
    fix: 'The Role and binding that the report gives'
  },
  'deploy/admission-denied': {
    sign: 'A webhook, a policy, Pod Security, a quota or a LimitRange refuses an object, or a webhook does not answer',
    fix: 'What its message asks for'
  },
  'deploy/failed': {
    sign: 'The command failed for any other reason, or did not start',
    fix: 'The report quotes the lines that explain it'
  }
} as const satisfies Causes
