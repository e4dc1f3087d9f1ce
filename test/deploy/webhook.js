import { randomInt } from 'node:crypto'
import { dirname } from 'node:path'
import { generate } from 'selfsigned'

const SERVER = `
const { CERT: cert, KEY: key, PORT } = process.env
require('node:https').createServer({ cert, key }, async (incoming, outgoing) => {
  const { apiVersion, kind, request } = await require('node:stream/consumers').json(incoming)
  const reason = 'the image registry.test/app:v2 has no signature'
  const message = incoming.url.startsWith('/lines') ? '\\n\\nsigned-images:\\n  ' + reason : reason
  outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: false, status: { message } } }))
}).listen(PORT, '127.0.0.1')`

/** A pod that denies everything. The lab's images can't serve TLS, so it borrows this machine's Node.js. */
export async function denyingWebhook(namespace) {
  const extensions = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }]
  const { cert, private: key } = await generate(undefined, { algorithm: 'sha256', extensions })
  const port = randomInt(20_000, 30_000)
  const folders = [dirname(process.execPath), '/lib', '/lib64', '/usr/share']
  const container = {
    name: 'webhook',
    image: 'busybox',
    command: [process.execPath, '-e', SERVER],
    env: Object.entries({ CERT: cert, KEY: key, PORT: String(port) }).map(([name, value]) => ({ name, value })),
    readinessProbe: { tcpSocket: { host: '127.0.0.1', port }, periodSeconds: 1 },
    volumeMounts: folders.map((mountPath, index) => ({ name: `host-${index}`, mountPath, readOnly: true }))
  }
  const volumes = folders.map((path, index) => ({ name: `host-${index}`, hostPath: { path } }))
  const spec = { hostNetwork: true, terminationGracePeriodSeconds: 0, containers: [container], volumes }
  return {
    objects: JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'webhook', namespace }, spec }),
    start: 'sleep 2; kubectl create -f -; kubectl -n $NS wait --for condition=Ready pod/webhook --timeout 90s',
    env: { WEBHOOK_URL: `https://127.0.0.1:${port}`, WEBHOOK_CA: btoa(cert) }
  }
}
