import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { request as forward } from 'node:https'
import { join } from 'node:path'

/** A proxy on loopback in front of the test cluster. `meddle` returns something if it has dealt with the request. */
export async function startProxy(space, onFinished, meddle) {
  const config = JSON.parse(readFileSync(space.kubeconfig, 'utf8'))
  const { server: upstream, 'certificate-authority-data': authority } = config.clusters[0].cluster
  let began = 0
  let count = 0
  const server = createServer(async (request, response) => {
    began ||= performance.now()
    if (await meddle?.(request, response, { count: ++count, seconds: (performance.now() - began) / 1000 })) return
    const { host: _, ...headers } = request.headers
    const onward = forward(
      upstream + request.url,
      { method: request.method, headers, ca: Buffer.from(authority, 'base64') },
      (reply) => {
        reply.on('error', () => response.destroy()).pipe(response.writeHead(reply.statusCode, reply.headers))
      }
    )
    request.pipe(onward.on('error', () => response.destroy()))
    response.on('close', () => response.writableFinished || onward.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  config.clusters[0].cluster = { server: `http://127.0.0.1:${server.address().port}` }
  const kubeconfig = join(space.folder, 'proxied-kubeconfig')
  writeFileSync(kubeconfig, JSON.stringify(config))
  return { kubeconfig }
}
