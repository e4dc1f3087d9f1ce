import { type Span, spansOf } from '../spans.js'

/** Credentials that announce themselves with a prefix. The rules of gitleaks and secretlint list many of these. */
export const PREFIXED: Record<string, RegExp> = {
  jwt: /eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*){0,3}/,
  aws: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b|(?:IQoJb3JpZ2lu|FwoGZXIvYXdz)[\w+/=]{40,}/,
  github: /gh[pousr]_[\w.-]{20,}|github_pat_\w{20,}/,
  gitlab: /gl(?:pat|dt|rt|cbt|ptt|ft|oas|agent|soat|imt)-[\w.-]{16,}/,
  slack: /(?:xox[a-z]|xapp)-[\w-]{10,}/,
  stripe: /[sr]k_(?:live|test)_\w{10,}|whsec_[\w+/=]{16,}/,
  google: /AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|1\/\/0[\w-]{30,}/,
  azure: /[\w~.-]{3}\dQ~[\w~.-]{30,}/,
  npm: /npm_[A-Za-z\d]{30,}/,
  pypi: /pypi-AgE[\w-]{30,}/,
  openaiAndAnthropic: /sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}|[A-Za-z\d]{32,})/,
  sendgrid: /SG\.[\w-]{16,}\.[\w-]{16,}/,
  vault: /hv[sbr]\.[\w-]{20,}|s\.(?=[A-Za-z]{0,23}\d)[A-Za-z\d]{24}(?![\w(])/,
  docker: /dckr_(?:pat|oat)_[\w-]{16,}/,
  digitalOcean: /do[opr]_v1_[\da-f]{40,}/,
  huggingFace: /hf_[A-Za-z\d]{30,}/,
  shopify: /shp(?:at|ca|pa|ss)_[\da-f]{32}/,
  grafana: /gl(?:sa|c)_[\w+/=]{30,}/,
  age: /AGE-SECRET-KEY-1[A-Z\d]{40,}/,
  onePassword: /ops_eyJ[\w+/=]{40,}/,
  alibaba: /LTAI[A-Za-z\d]{20}\b/,
  atlassian: /ATATT3[\w=-]{40,}/,
  databricks: /dapi[\da-f]{32}/,
  doppler: /dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}/,
  dynatrace: /dt0[cs]\d\d\.[\w.]{40,}/,
  fly: /fo1_[\w-]{40,}|fm[12][ar]?_[\w+/=]{100,}/,
  heroku: /HRKU-[\w-]{36,}/,
  linear: /lin_api_\w{40,}/,
  newRelic: /NR(?:AK|II)-[\w-]{27,}/,
  notion: /ntn_\w{40,}/,
  openShift: /sha256~[\w-]{43}/,
  planetScale: /pscale_(?:tkn|oauth|pw)_[\w=.-]{32,}/,
  postman: /PMAK-[\da-f-]{50,}/,
  pulumi: /pul-[\da-f]{40}/,
  rubyGems: /rubygems_[\da-f]{48}/,
  brevo: /xkeysib-[\w-]{64,}/,
  sentry: /sntry[su]_[\w+/=]{40,}/,
  terraform: /\w{14}\.atlasv1\.[\w=-]{60,}/,
  airtable: /pat[A-Za-z\d]{14}\.[\da-f]{64}/,
  artifactory: /AKCp[A-Za-z\d]{69}|cmVmd[A-Za-z\d]{59}/,
  bedrock: /ABSK[A-Za-z\d+/=]{100,}|bedrock-api-key-[A-Za-z\d+/=]{28,}/,
  groq: /gsk_[A-Za-z\d]{48,}/,
  figma: /figd_[\w-]{40,}/,
  vercel: /vc[aikpr]_[A-Za-z\d]{20,}/,
  django: /django-insecure-[^\s"']{8,}/,
  passwordHash: /\$(?:2[aby]|argon2(?:id|i|d)|apr1|[56])\$[\w$./+=,]{20,}/,
  pemInBase64: /LS0tLS1CRUdJTi[A-Za-z\d+/=]{40,}/,
  dockerConfigInBase64: /eyJhdXRocyI6[A-Za-z\d+/=]{16,}/
}

/** A percent escape ends in a letter or digit, yet starts a new word. */
const WORD_START = /(?:(?<![\w-])|(?<=%[\dA-F]{2}))/
const ANY_PREFIXED = new RegExp(
  `${WORD_START.source}(?:${Object.values(PREFIXED)
    .map((pattern) => pattern.source)
    .join('|')})`,
  'dg'
)

/** Webhooks whose address is the credential. */
export const WEBHOOKS: Record<string, RegExp> = {
  slack: /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?<secret>[\w/@:-]{12,})/dg,
  discord: /discord(?:app)?\.com\/api\/webhooks\/(?<secret>[\w/@:-]{12,})/dg,
  teams: /\.office\.com\/webhook(?:b2)?\/(?<secret>[\w/@:-]{12,})/dg,
  telegram: /api\.telegram\.org\/bot(?<secret>[\w/@:-]{12,})/dg
}

export function vendorSecrets(text: string): Span[] {
  const patterns = text.includes('/') ? [ANY_PREFIXED, ...Object.values(WEBHOOKS)] : [ANY_PREFIXED]
  return patterns.flatMap((pattern) => spansOf(text, pattern))
}
