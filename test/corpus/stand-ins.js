// Small servers that answer as cluster DNS, the Kubernetes API, an object store and badly set up services do.
import { createSocket } from 'node:dgram'
import { readFileSync } from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import net from 'node:net'

const tls = (name) => ({ key: readFileSync(`/etc/tls/${name}.key`), cert: readFileSync(`/etc/tls/${name}.crt`) })

// Every name outside /etc/hosts is unknown.
const dns = createSocket('udp4', (query, { port, address }) => {
  const answer = Buffer.from(query)
  answer.writeUInt16BE(0x8583, 2)
  dns.send(answer, port, address)
})
dns.bind(53, '10.96.0.10')

function forbid(request, response) {
  const path = /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/?]+)(?:\/([^/?]+))?/
  const [, group = '', namespace, kind, name] = path.exec(request.url) ?? []
  const verb = { POST: 'create', PATCH: 'patch' }[request.method] ?? (name ? 'get' : 'list')
  const message =
    `${kind}${group && `.${group}`}${name ? ` "${name}"` : ''} is forbidden: User "system:serviceaccount:shop:default" ` +
    `cannot ${verb} resource "${kind}" in API group "${group}" ${namespace ? `in the namespace "${namespace}"` : 'at the cluster scope'}`
  const status = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason: 'Forbidden' }
  response.writeHead(403, { 'Content-Type': 'application/json' })
  response.end(`${JSON.stringify({ ...status, details: { name, group: group || undefined, kind }, code: 403 })}\n`)
}
https.createServer(tls('api'), forbid).listen(443, '10.96.0.1')

const unauthorized = (_, response) => response.writeHead(401).end('{"error":"invalid token"}')
https.createServer(tls('self'), unauthorized).listen(443, '10.96.0.24')
https.createServer(tls('expired'), unauthorized).listen(443, '10.96.0.25')
https.createServer(tls('other'), unauthorized).listen(443, '10.96.0.26')
http.createServer(unauthorized).listen(80, '10.96.0.24')

// Accepts and never answers, so that clients time out.
for (const port of [5432, 9200]) net.createServer((socket) => socket.on('error', () => {})).listen(port, '10.96.0.28')

http
  .createServer((_, response) => {
    response.writeHead(403, { 'Content-Type': 'application/xml' })
    response.end(
      '<Error><Code>InvalidAccessKeyId</Code><Message>The AWS Access Key Id you provided does not exist in our records.</Message></Error>'
    )
  })
  .listen(9000, '10.96.0.27')
