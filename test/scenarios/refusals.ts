import { refuse } from '../support/kubernetes.js'

const answer = (code, message) => (_, response) => refuse(response, code, message)

/** Constructed: what the action refuses before it waits, against a stand-in API server. */
export const refusals = [
  {
    name: 'a bad duration',
    inputs: { timeout: 'ten minutes' },
    cause: 'input/invalid',
    says: /`timeout` is `ten minutes`, but must be a duration such as `90s`/
  },
  {
    name: 'a bad boolean',
    inputs: { 'fail-fast': 'yes' },
    cause: 'input/invalid',
    says: /`fail-fast` is `yes`, but must be `true` or `false`/
  },
  { name: 'no kubeconfig', inputs: { kubeconfig: '' }, cause: 'access/no-kubeconfig', says: /kubeconfig/ },
  {
    name: 'a broken kubeconfig',
    inputs: { kubeconfig: 'users:\n- user: {token: never-quoted-17\n  x: [' },
    cause: 'input/invalid',
    says: /kubeconfig/,
    hides: 'never-quoted-17'
  },
  { name: 'an unknown context', inputs: { context: 'prod' }, cause: 'input/invalid', says: /`prod`.*`stand-in`/s },
  {
    name: 'a misspelt name',
    inputs: { workloads: 'wbe' },
    cause: 'input/no-match',
    says: /Did you mean `deployment\/web`/
  },
  {
    name: 'a kind that cannot be followed',
    inputs: { workloads: 'cronjob/report' },
    cause: 'input/invalid',
    says: /cronjob\/report/
  },
  {
    name: 'an empty namespace',
    inputs: { workloads: '', namespace: 'other' },
    cause: 'input/no-match',
    says: /`other` has no Deployment/
  },
  {
    name: 'no access',
    intercept: answer(403, 'deployments.apps is forbidden'),
    cause: 'access/forbidden',
    says: /kind: Role[\s\S]*pods\/log/
  },
  { name: 'an expired token', intercept: answer(401, 'Unauthorized'), cause: 'access/unauthorized', says: /expired/ },
  {
    name: 'something that is no API server',
    intercept: (_, response) => response.end('<html>'),
    cause: 'access/unreachable',
    says: /did not answer/
  }
]
