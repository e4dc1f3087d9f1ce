import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { UserError } from '../../src/errors.js'
import { readManifests } from '../../src/targets/manifests.js'

export const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  template:
    spec:
      containers:
        - name: app
          image: app:v1
          args: [serve, --password=hunter2]
          readinessProbe:
            httpGet:
              port: 8080
`
export const APP = 'spec/template/spec/containers/app'

export const named = (name: string) => WEB.replace('name: web', `name: ${name}`)

export function folderWith(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), 'manifests (x)-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true })
    writeFileSync(join(folder, file), content)
  }
  return folder
}

export const readAll = (content: string | Buffer) => readManifests(['a.yaml'], folderWith({ 'a.yaml': content }))
export const read = async (content: string | Buffer) => (await readAll(content)).objects

export async function refusalOf(reading: Promise<unknown>, cause = 'input/invalid') {
  const refusal = await reading.catch((error) => error)
  expect(refusal).toBeInstanceOf(UserError)
  expect(refusal.id).toBe(cause)
  expect(refusal.message).not.toContain('hunter2')
  return refusal.message
}
