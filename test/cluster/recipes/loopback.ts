import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { run, scratch } from '../../support/process.js'

const RELAY_THEN_RUN = `ip link set lo up
for socket in "$0"/*; do
  port=\${socket##*/}
  socat "TCP-LISTEN:$port,bind=127.0.0.1,fork,nodelay,backlog=512" "UNIX:$socket" 2>/dev/null &
  until ss -ltn | grep -q ":$port "; do kill -0 $!; sleep 0.05; done
done
"$@"`

/**
 * Runs a program that can reach the given servers on loopback and nothing else, since recipes name real hosts and act
 * reaches for the network at every start. Needs root on Linux.
 */
export async function runOnLoopback(urls: string[], argv: string[], options) {
  const sockets = scratch()
  const relays = urls.map((url) => {
    const { port } = new URL(url)
    const relay = (client) => pipeline(client, connect(Number(port), '127.0.0.1').setNoDelay(), client, () => {})
    return createServer(relay).listen(join(sockets, port))
  })
  await Promise.all(relays.map((relay) => once(relay, 'listening')))
  try {
    // With its own process ids, whatever the program leaves running ends with it.
    const isolation = ['--net', '--pid', '--mount-proc', '--kill-child']
    return await run('unshare', [...isolation, 'bash', '--norc', '-ec', RELAY_THEN_RUN, sockets, ...argv], options)
  } finally {
    for (const relay of relays) relay.close()
  }
}
