import { isIP } from 'node:net'
import { generate } from 'selfsigned'

const common = { keyType: 'ec', algorithm: 'sha256', notBeforeDate: new Date(Date.now() - 60_000) } as const

/** A throwaway certificate authority. The first name given to `issue` is also the common name. */
export async function createAuthority(name = 'test authority', parent = undefined) {
  const root = await generate([{ name: 'commonName', value: name }], {
    ...common,
    ca: parent && { key: parent.key, cert: parent.cert },
    extensions: [{ name: 'basicConstraints', cA: true }]
  })
  return {
    cert: root.cert,
    key: root.private,
    async issue(...names: string[]) {
      const altNames = names.map((each) => (isIP(each) ? { type: 7, ip: each } : { type: 2, value: each }))
      const leaf = await generate([{ name: 'commonName', value: names[0] }], {
        ...common,
        ca: { key: root.private, cert: root.cert },
        extensions: [{ name: 'subjectAltName', altNames }]
      })
      return { cert: leaf.cert, key: leaf.private }
    }
  }
}
