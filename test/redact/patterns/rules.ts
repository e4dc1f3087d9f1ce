// The samples of the tables in src/redact/ itself, by file and table. All are constructed.
import { noise, pemMarker } from '../../support/credentials.js'
import { given, inEnv, inError, inHeader, inSecret, inSecretKey, inVariable, lineByLine } from './sample.js'

const RANDOM = `aB3${noise('pattern', 29)}`
const COMMIT = 'a1'.repeat(20)
const [BEGIN, END] = [pemMarker('BEGIN'), pemMarker('END')]
const CONFIG = 'trouble configuring builtin PatchTransformer with config: '
const LONG = Array.from({ length: 600 }, (_, n) => `w${n}`).join(' ')
const echoed = (name: string) => JSON.stringify(JSON.stringify({ kind: 'Pod', metadata: { name } }))

/** A sample for each word of a list, which stands where the § does. */
const each = (words: string, marked: string) =>
  words.split(/\s+/).map((word) => marked.replace('§', word.replaceAll('␣', ' ')))

export const RULES = {
  'assignments ASSIGNMENT_PATTERNS': {
    openingQuote: 'password="«sea otter»" next',
    block: 'password: |\n  «otter»',
    stateInBrackets: 'password: (not set)',
    buffer: 'password: <Buffer «6f 74 74»>',
    kindOfKey: 'API key: «otter»',
    envList: 'env: [{"name":"COLOUR","value":"«otter»"}]',
    secretObject: 'kind: Secret\ndata:\n  a: «otter»',
    nameField: 'env:\n- name: COLOUR\n  value: «otter»',
    bareKey: 'signing key: «otter»',
    quotedItem: "('password', '«otter»')",
    unquotedItem: '[password, «otter22»]',
    nameLike: ["['password', 'username']", "['PASSWORD', 'USERNAME']"],
    constant: "['DB_PASSWORD', 'S3_BUCKET']",
    opensList: "[('token', '«otter»')]",
    indentOfName: 'db:\n  passwords:\n    - «otter»\n  host: db',
    nameAndColon: 'passwords:\n  - «otter»',
    listOfMissing: 'missing required secrets:\n  - orders',
    noList: [
      'password: {{ .Values.password }}',
      'token: [Errno 2] No such file',
      'password: (string) (len=5) "«otter»"'
    ],
    closedBracket: 'tokens=2 secrets=[«otter»,«seal»]',
    escapedQuote: "'password=\\'«otter»\\' next'"
  },
  'calls CALL_PATTERNS': {
    call: "login('shop', '«otter»')",
    argument: "login(user, '«otter22»')",
    logsIn: "authenticate('shop', '«otter»')",
    connects: ["mysqli_connect('db', 'shop', '«otter»')", "new PDO('pgsql:', 'shop', '«otter»')"],
    onlyReads: "getCredentials('shop', 'orders')",
    stackFrame: ["#0 app.php(3): open('«Otter22»')", "\tShop::open('«Otter22»') called at app.pl line 3"],
    masked: "PDO->__construct('pgsql:', 'shop', Object(SensitiveParameterValue), 'orders')",
    takesPassword: "setPassword('«otter»')"
  },
  'colours COLOUR_PATTERNS': {
    escapedColour: given('seaotter', '«sea\\u001b[0motter»'),
    unterminatedCommand: { ...given('seaotter', '\u001b]«seaotter»'), expected: ' [redacted]' }
  },
  'decodings DECODINGS': {
    backslashes: '"password\\u003d«otter»"',
    percentMarks: 'next=%2Fa%3Fpassword%3D«otter»',
    quotes: ['[&quot;password&quot;,&quot;«otter»&quot;]', '1,"[""password"",""«otter»""]"'],
    listSeparators: ["['redis-cli', '-a', '«otter»']", '[redis-cli, -a, «otter» ]']
  },
  'echoed-lines ECHOED_LINES_PATTERNS': {
    literals: [
      inError('loading KV pairs: «literal sources [A=otter B]: »invalid literal source B, expected key=value', ''),
      {
        ...inError('error: invalid literal source sea\notter, expected key=value\n'),
        expected: 'error: invalid literal source (left out), expected key=value\n'
      }
    ],
    endOfLiterals: inError('error: invalid literal source B, expected key=value\nnext\n'),
    config: inError(`${CONFIG}«\`\npatch: otter»\n`),
    endOfConfig: { ...inError(`${CONFIG}\`\n\`: no name\n`), expected: `${CONFIG}(left out)\n  no name\n` },
    fileInConfig: { ...inError(`${CONFIG}\`\npath: a.yaml\n`), expected: `${CONFIG}(left out)\n  path: a.yaml\n` },
    beforeNode: inError('node contents:«\nsea otter»\nerror: next\n', ' (left out)'),
    beforeYaml: [
      inError('must specify a target for patch «- op: add\n  value: otter»\n'),
      inError("range can't iterate over A=b«\nC=otter»\n", ''),
      inError('options.index 9 is out of bounds for value a«\notter»\n', ''),
      inError('failed parsing --set-json data «a={\n  "b": otter\n}»\n')
    ],
    yamlLine: inError('node contents:«\na: b\n# c d\n- e\nf: otter»\nservice/web created\n', ' (left out)')
  },
  'keys KEY_PATTERNS': {
    word: 'data[db/url]: Invalid value, data[«aB3x/Qz»]: Invalid value',
    pair: 'data[DB_URL: «otter»]: Invalid value',
    variable: 'data[STRIPE «otter»]: Invalid value',
    base64: inSecretKey(RANDOM, `saw «${RANDOM}»`)
  },
  'echoed-manifest ECHO_STARTS': {
    invalidObject: inError('spec.template: Invalid value: «core.PodTemplateSpec{otter}»: field is immutable'),
    invalidSecretValue: [
      inError('data[a]: Invalid value: «"otter"»: must be base64'),
      inError(`data[a]${'b'.repeat(300)}]: Invalid value: «"otter"»: must be no more than 253 characters`)
    ],
    gotPointer: inError('expected string, got «&value.valueUnstructured{Value:4829}»'),
    quotedDiff: inError('may not change«\\n@@ -1,2 +1,2 @@\\n- otter»'),
    setFlag: [
      inError('Error: failed parsing --set data: «key "otter" has no value»'),
      inError('Error: failed parsing --set-json data «db.p=otter»')
    ],
    inlinePatch: [
      inError('must specify a target for JSON patch «[patch: "- op: add"]»'),
      inError('unable to parse SM or JSON patch from «[otter]»'),
      inError('must specify a target for patch «- value: otter»'),
      inError('decoding «{"op":"add","value":"otter"}»')
    ],
    pluginConfig: inError('trouble configuring builtin PatchTransformer with config: «` patch: otter `»'),
    mapKey: inError('yaml: invalid map key: «map[interface {}]interface {}{"otter":nil}»'),
    jsonExcerpt: inError('error found in #10 byte of «...|"value":4829}|...»'),
    manifest: inError('error when applying patch «{"spec":{"a":"otter"}}»'),
    patch: [
      inError('cannot convert «map[string]interface {}{"a":"otter"}»'),
      inError('patch «{"$setElementOrder/env":[{"name":"otter"}]}»')
    ]
  },
  'echoed-manifest ECHOED_MANIFEST_PATTERNS': {
    nextObject: inError('cannot patch "a": «{"spec":1}» && cannot patch "b": «{"spec":2}»'),
    nextFault: inError('spec.a: Invalid value: «{"a":1}»: too long, spec.b: Invalid value: «{"b":2}»: too short'),
    reason: inError('«{"spec":{"a":"otter"}}»: strict decoding error: unknown field "spec.a"'),
    beforeDiff: [
      inError('spec is immutable after creation\n«-  otter\n»', ''),
      inError('pod updates may not change fields\n«-  otter\n»', '')
    ],
    diffLine: inError('pod updates may not change fields\n«@@ -1 +1 @@\n+  otter\n»next\n', ''),
    allButQuotes: [
      inError('a «{"spec":"x && cannot patch "otter"}»'),
      inError('a «{"spec":"x\\"\\n && cannot patch "otter"}»')
    ]
  },
  'echoed-object ECHOED_OBJECT_PATTERNS': {
    plainName: inError(`patch: Invalid value: «${echoed('web')}»: cannot decode`, '(left out: Pod web)')
  },
  'encodings ENCODING_PATTERNS': {
    escapedByDotnet: [given('sea+otter', 'saw «sea\\u002Botter»'), given('séa-otter', 'saw «s\\u00E9a-otter»')],
    percentEscape: given('Sea/otter', 'saw «Sea%2fotter»')
  },
  'escapes ESCAPE_PATTERNS': { mark: ['{"msg":"passwords:\\n- «otter»"}', 'passwords:\\n- «otter»'] },
  'known-values KNOWN_VALUE_PATTERNS': {
    piece: given(LONG, `cut «${LONG.slice(0, 1024)}»`),
    endsInEscape: given('otter', 'saw sea%20«otter»')
  },
  'line-prefixes LINE_PREFIXE_PATTERNS': { wholeWords: '10:01 INFO passwords:\n10:02 INFO   - «otter»' },
  'messages MESSAGE_PATTERNS': {
    faults: 'token: expired',
    otherProse: 'password: please try again',
    errorCode: 'password: ENOENT',
    faultInAName: 'token: NoCredentialProviders',
    sourceCode: 'password=read_password()',
    sourceFile: 'at password.js:1234',
    tagOrPort: 'pulling vault-token:latest',
    subcommand: 'run rails credentials:edit',
    lookedFor: 'failed to load secret: shop-db',
    wasNotFound: 'secret: shop-db not found',
    resourceName: 'cannot read password: shop/db',
    address: 'failed to fetch token: vault:8200',
    punctuation: ['token: expired.', 'password: (required'],
    variable: 'password: DB_PASSWORD',
    leadingName: 'token: java.io.IOException: closed',
    errorClass: 'password: Auth0LoginError',
    scheme: 'Authorization: Bearer «otter»',
    missing: 'api_token=missing',
    lastWord: 'password: «the otter22»',
    expression: 'password = config.db',
    usageWord: 'usage: --password TEXT',
    version: 'api-token: 1.22.3',
    quotedInSentence: 'cannot parse "password": syntax',
    keySetting: 'loaded api.key:«otter»',
    printedError: ['token: [Errno 2] No such file', 'token: error:0909006C:PEM routines'],
    unexpected: 'SyntaxError: unexpected token: identifier',
    word: 'failed to load password: config server is down',
    inSentence: 'bad token: jwt: too old',
    sentenceGoesOn: 'token: nobody has one',
    errorSource: 'checking the password: crypto/bcrypt: too short',
    nameOfSetting: ['cannot read token: Keychain.', 'cannot read token: VAULT_ADDR'],
    secret: 'secret: shop/db',
    nameOfSecret: ['secret: db-credentials', 'secret: shop/db'],
    clauseGoesOn: 'checking the token: nobody answered'
  },
  'names NAME_PATTERNS': {
    credentialWord: each(
      `pass pw psw pin mnemonic secret token creds auth key jwt bearer cookie salt pepper psk otp dockerconfigjson session
      sid sig hmac pat sas code seed_phrase senha contrasena kennwort license userinfo snmp_community`,
      '§=«aBcDeFgHiJkLmNoPq»'
    ),
    password: ['db_pass=«otter»', 'password=«otter»'],
    otherPasswords: 'kennwort=«otter»',
    token: 'clientSecret=«otter»',
    compound: [
      'client-key-data: «otter»',
      ...each('signing_key_v2 basicAuthUserInfo seed_phrase snmp_community', '§=«otter»')
    ],
    otherTokens: 'pepper=«otter»',
    hints: 'session=«Otter22»',
    describes: 'password_file=otter',
    qualifies: 'cache_key=otter',
    reference: each(
      `tolerations.key taints.key matchExpressions.key matchFields.key items.key secretKeyRef.key secretRef.key
      configMapRef.key remoteRef.key tokenService.matchLabelKeys existingSecretKey existingSecretPasswordKey
      secretKeys.userPasswordKey envFromSecret`,
      '§=otter'
    ),
    image: each('token.image token.imageTag token.image.repository token.image.digest', '§=otter'),
    beside: 'credentials: {user: shop}',
    build: `build=${RANDOM}`,
    numberOrBoolean: 'env:\n- name: WORKERS\n  value: "4000"',
    keyOrSecret: 'existingSecret=otter',
    kindOfToken: 'api_tokens=«otter»',
    keyOrAuth: inEnv('KEY', 'seaotter', 'saw «seaotter»'),
    personalNumber: each('CARD CVV SSN SEED IBAN', 'env:\n- name: §\n  value: "«4000»"')
  },
  'nearby NEARBY_PATTERNS': {
    namesAValue: each(
      `password passphrase requirepass masterauth client␣secret secret␣key unseal␣key token credential command␣'auth' PIN
      mot␣de␣passe contraseña пароль 密码 パスワード`,
      'bad §, tried «otter222»'
    ),
    mentionsLogin: [
      'could not authenticate, tried «Otter22»',
      'secret rejected, tried «Otter22»',
      'logged in, tried «Otter22»',
      'connect as shop with «Otter22»'
    ],
    unnamedValues: ['config {db shop «Otter22»}', '+ connect db «Otter22»', 'Config(db,«Otter22»,5432)'],
    mayHoldUnnamedValues: ['+ connect db «Otter22»', 'config {db shop «Otter22»}', 'Config(db,«Otter22»,5432)'],
    word: 'wrong password, tried «Otter22»',
    somethingElse: [
      'wrong password, user Otter22',
      'wrong password in shop.Orders2',
      'no token to pull image "shop:Build22"'
    ],
    beforeName: 'no password in table orders2024',
    afterNameOrCode: 'wrong password, see Login2.java',
    startsLine: 'Enter your password\n«otter222»',
    quotesAValue: "password is too short\ninput: '«otter222»'",
    endsLine: '1) "requirepass"\n2) "«otter222»"',
    flagOrMigration: [
      'password reset, ran 0002_Users',
      'password reset, ran -Xmx512m',
      'password reset, ran -XX:+UseG1GC'
    ],
    apiKey: 'wrong API key «otter222»',
    smallLettersAndDigits: 'wrong password, tried «otter222»',
    idOrQuantity: ['token expired after 86400000ms', 'token expired, trace 0a1b2c3d4e', 'token expired after 1h30m15s']
  },
  'nested NESTED_PATTERNS': {
    opening: "passwords=['«otter»', '«seal»']",
    token: ["secrets: { mail: '«otter»' }", 'secrets: [«otter» ;«seal»]', "secrets: [b'«otter»']"],
    afterFieldName: '"secrets": {"mail": "«otter»"}',
    goesOn: "passwords: [\n  '«otter»'\n]",
    line: 'secrets:\n  mail: «otter»',
    entry: 'secrets:\n  mail: «otter»\n  provider: vault',
    namesItsSource: each(
      'name id path file dir type ref provider backend source region error message',
      'secrets: {§: vault}'
    ),
    aroundLabel: ['secret: {key: ca.crt}', 'secret: {:key => "ca.crt"}'],
    quoted: 'secrets:\n  mail: "«otter»"',
    secretData: 'stringData:\n  username: «otter»',
    plural: 'passwords: {user: «otter»}'
  },
  'private-keys PRIVATE_KEY_PATTERNS': {
    marker: `«${BEGIN}\notter\n${END}»`,
    base64Run: `«${BEGIN}»\nINFO «${RANDOM}»`,
    fullBodyLine: `«${noise('line', 64)}»`,
    shortRun: [`«${BEGIN}»\nINFO «aB3=»`, `«${BEGIN}»\n«aB3x»`],
    bodyLine: [lineByLine(`${BEGIN}\n«otter»`), lineByLine(`${BEGIN}\nINFO «aB3x»`)],
    word: [`${BEGIN}\nDone`, `${BEGIN}\nMODE=`]
  },
  'quotes QUOTE_PATTERNS': {
    linesThenQuote: "password='«sea\notter»'",
    innerQuote: "password: '«sea''otter»'"
  },
  'redactor REDACTOR_PATTERNS': { shortWord: inSecret('connect', 'connection refused') },
  'secret-data SECRET_DATA_PATTERNS': {
    shortSetting: inSecret('5432', 'port 5432'),
    settingLine: inSecret('mode: fast\nlogging:', 'logging: on'),
    wordInAFile: inSecret(`upstream is ${RANDOM}`, `saw «${RANDOM}»`),
    binary: inSecret('\0\u0001walnutorbitpine\u0002', 'saw «walnutorbitpine»'),
    publicVariable: inVariable('PWD', 'Shop2024', 'in Shop2024'),
    namesAVersion: inVariable('IMAGE_TAG', RANDOM, `saw ${RANDOM}`),
    folder: inVariable('TMPDIR', `/tmp/${RANDOM}`, `in /tmp/${RANDOM}`),
    keyFile: inVariable('SIGNING_KEY', 'release.pem', 'saw release.pem'),
    variable: inSecret('MODE=fast\nLEDGER=walnutorbit', 'saw «walnutorbit»'),
    severalLines: inVariable('SIGNING_KEY', 'first line\nsecond line', 'saw «second line»')
  },
  'shapes SHAPE_PATTERNS': {
    sqlLogin: 'CREATE USER shop IDENTIFIED BY «otter»;'
  },
  'spans SPAN_PATTERNS': { marker: given('redact', 'saw [redacted]') },
  'spec SPEC_PATTERNS': {
    everydayWord: inEnv('DB_PASSWORD', 'default', 'in namespace default'),
    standardHeader: inHeader('Accept', 'text/plain', 'got text/plain'),
    commit: inEnv('SOURCE', COMMIT, `at ${COMMIT}`),
    url: inEnv('HOOK', `https://example.com/${RANDOM}`, `saw «${RANDOM}»`),
    label: inHeader('X-Probe', 'readiness', 'the readiness probe'),
    schemeAndToken: inHeader('Authorization', 'Custom seaotter', 'saw «seaotter»'),
    cookie: inHeader('Cookie', 'a=seaotter; b=1', 'saw «seaotter»')
  },
  'stream STREAM_PATTERNS': {
    undecided: lineByLine('data:\n  a: «otter»\nkind: Secret'),
    valueField: lineByLine('"value": "«otter»",\n"name": "DB_PASSWORD"'),
    openString: [lineByLine('"«sea\notter»" is an invalid header value'), lineByLine("password='«sea\notter»'")],
    openElement: lineByLine('<password>«sea\notter»</password>'),
    openArguments: lineByLine("name: 'auth', args: [\n«'otter'»\n]"),
    startsManifest: [
      lineByLine(`kind: Secret\nmetadata:\n${'  a: b\n'.repeat(20)}data:\n  a: «otter»`),
      lineByLine(`kind: Secret\n${'a: b\n'.repeat(20)}---\n${'a: b\n'.repeat(20)}data:\n  a: plain`)
    ]
  },
  'tables TABLE_PATTERNS': {
    bar: '| password | «otter» |',
    gap: ['password    «otter»', 'password\t«otter»', 'password ... «otter»'],
    csvRow: 'user,password\nshop,«otter»',
    rule: '| user | password |\n+------+----------+\n| shop | «otter»    |',
    name: 'USER   PASSWORD   HOST\nshop   «otter»      db',
    variableThenValue: 'DB_PASSWORD «otter»',
    labelAfterPrefix: '10:02 INFO DB_PASSWORD    «otter»',
    quotes: "| password | 'true' |",
    separatorOrCount: 'DB_PASSWORD  1/1',
    participle: 'DB_PASSWORD changed'
  },
  'unquoted UNQUOTED_PATTERNS': {
    endOfWord: [
      'got token=«otter» back',
      'got token=«otter»\\nnext',
      '{a:1 token:«otter»,"page":2}',
      'got "token=«otter»" back'
    ],
    endOfLine: ['got passphrase=«blue otter and more»\nnext', 'got passphrase=«blue otter and more»\\nnext'],
    endOfRealLine: 'password: «sea\\notter»\nnext',
    endInQuery: [
      'GET /a?token=«otter»&page=2',
      'GET /a?token=«otter» 200',
      'GET /a?token=«otter»\\nnext',
      'GET "/a?token=«otter»": refused'
    ],
    endInList: [
      '{token=«otter»,page=2}',
      '{token=«otter» }',
      'a=1,token=«otter»\\nnext',
      'got "a=1,token=«otter»" back'
    ],
    endInConnectionString: ['Server=db;Password=«sea otter»;Port=1', 'Server=db;Password=«otter»\\nnext'],
    connectionField: 'Password=«sea otter»;Server=db',
    moreWordsThenField: 'Login(password=«sea otter», user=shop)',
    runsACommand: ['DB_PASSWORD=«otter» ./serve', 'DB_PASSWORD=«otter» serve --fast'],
    startsLine: 'password=«sea otter»',
    afterSemicolon: 'Server=db;Token=«otter»;Pooling=true',
    spacedSeparator: 'token = «sea otter»',
    inList: 'a=1,token=«otter»,page=2',
    phrase: ['got mnemonic=«blue otter and more»', 'got passphrase=«blue otter and more»'],
    anotherWord: 'run DB_PASSWORD=«blue otter»',
    nextField: 'password=«otter» user=shop',
    closingMarks: 'Login(token=«otter»)'
  },
  'values VALUE_PATTERNS': {
    switch: 'password=true',
    placeholder: 'password=$DB_PASSWORD',
    path: 'password=/run/secrets/db',
    ordinaryWord: inSecret('production', 'in production'),
    technicalTerm: each(
      `OAuth2s Auth0s Base64 Sha256 Md5sum Ed25519 Argon2 Pkcs12 Pbkdf2 X509cert Aes128 Rsa2048 Hs256s Utf8mb Http2s
      Float64 IPv6only Log4js Psycopg2 Urllib3 K8sapi AppsV1`,
      'wrong password, tried §'
    ),
    login: 'auth=«shop:otter»',
    longHex: 'key=«0123456789abcdefabcdefabcdefabcd»',
    piece: ['key=«aBcDeFgHiJkLmNoPq»', 'key=aQQQQQQQQbQQQQQQQQ', 'key=a12345678b12345678'],
    oneCaseToken: 'key=«a1b2c3d4e5f6g7h8i9»',
    commitOrDigest: inEnv('SOURCE', `https://example.com/${COMMIT}`, `at ${COMMIT}`),
    uuid: 'https://«0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f»@example.com',
    noPassword: ['key=/Orders2024', 'key="Orders 2024"', 'credentials: {url: "https://Shop2"}', 'key=Shop2Error'],
    identifier: 'the password of Web3Client',
    auth: '_auth=«shop:otter»',
    code: 'code=Ab1cdef',
    callOrFile: ['key=Shop2024.json', 'key=Orders(2024)']
  }
}
