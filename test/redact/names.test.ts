import { expect, it } from 'vitest'
import { isCredentialName, isShowableEnv } from '../../src/redact/names.js'

it.each(
  `DB_PASSWORD PGPASSWORD MYSQL_PWD smtp.pass apiKey APIKEY X-Api-Key STRIPE_KEY SECRET_KEY_BASE clientSecret
  GITHUB_TOKEN Authorization Cookie AWS_SECRET_ACCESS_KEY DB_PASSWORD_2 ADMIN_PIN --requirepass`.split(/\s+/)
)('%s names a credential', (name) => {
  expect(isCredentialName(name)).toBe(true)
})

it.each(
  `PORT LOG_LEVEL PASSWORD_FILE SECRET_NAME TLS_SECRET imagePullSecrets TOKEN_URL MAX_TOKENS PUBLIC_KEY topologyKey
  AUTHOR BYPASS_CACHE KEYBOARD MONKEY proxy_pass`.split(/\s+/)
)('%s does not', (name) => {
  expect(isCredentialName(name)).toBe(false)
})

it.each([
  ['PORT', '8080', true],
  ['DEBUG', 'False', true],
  ['RATIO', '0.25', true],
  ['TOKEN_TTL', '3600', true],
  ['LOG_LEVEL', 'debug', false],
  ['PORT', '8080\n', false],
  ['DB_PASSWORD', '1234', false],
  ['ACCESS_CODE', '1234', false],
  ['SECRET_ID', '123456', false],
  ['CARD_CVV', '123', false],
  ['ACCOUNT', '4000123412341234', false]
])('%s=%j is showable: %s', (name, value, showable) => {
  expect(isShowableEnv(name, value)).toBe(showable)
})
