// The samples of src/redact/patterns/, by file and table. All are constructed.
import { noise } from '../../support/credentials.js'
import { inArguments } from './sample.js'

const RANDOM = `aB3${noise('pattern', 29)}`

export const SHAPES = {
  'patterns/assignments ASSIGNMENTS': {
    nameThenSeparator: 'password=«otter»',
    flagThenSpace: 'serve --password «otter»',
    flagThenLine: '- --password\n- «otter»',
    nameThenValueField: '{"name":"DB_PASSWORD","value":"«otter»"}',
    valueThenNameField: '{"value":"«otter»","name":"DB_PASSWORD"}',
    pair: "('password', '«otter»')",
    serialized: 's:8:"password";s:5:"«otter»";',
    fieldThenInput: "db_password\n  Too short [type=too_short, input_value='«otter»']"
  },
  'patterns/commands COMMANDS': {
    mysql: 'mysql -p«otter» shop',
    dashP: 'sshpass -p «otter» ssh db',
    redisCli: 'redis-cli -a «otter» ping',
    dashCapitalP: 'sqlcmd -P «otter»',
    openssl: 'openssl enc -k «otter»',
    ldap: 'ldapsearch -w «otter»',
    opensslPass: 'openssl rsa -in a -passout pass:«required»',
    lastArgument: 'rabbitmqctl add_user shop «otter»',
    sqlplus: 'sqlplus shop/«otter»',
    smbclient: 'smbclient //files/a -U shop%«otter»',
    sed: 'sed -i s/DB_PASS/«otter»/ app.conf',
    echoIntoLogin: 'echo «otter» | sudo -S true',
    userAndPassword: 'curl -u shop:«otter» example.com'
  },
  'patterns/logins LOGINS': {
    urlPassword: 'postgres://shop:«otter»@db',
    urlPasswordLikeAPort: 'postgres://shop:«12/otter»@db',
    urlPasswordWithSpaces: 'postgres://shop:«sea otter»@db/shop',
    urlWithBrokenScheme: 'postgres//shop:«otter»@db',
    urlToken: `https://«${RANDOM}»@example.com`,
    goDsn: 'shop:«otter»@tcp(db)/shop',
    loginBeforeHost: 'shop:«otter»@proxy:3128',
    oracleLogin: 'jdbc:oracle:thin:shop/«otter»@db',
    oracleAddress: 'shop/«otter»@db:1521/orders',
    pgpass: 'db:5432:orders:shop:«otter»',
    loginAsValue: 'users=shop:«otter22»',
    urlPath: `https://example.com/hook/«${RANDOM}»`,
    loginInSentence: 'connecting using shop:«Otter22»',
    queryParameter: 'GET /a?sig=«otter»'
  },
  'patterns/formats FORMATS': {
    bracedPassword: 'Pwd={«path=otter»};',
    authorization: 'Authorization: Bearer «otter»',
    authorizationWithParameters: 'Authorization: Digest «response=otter»',
    cookies: 'got cookie: «a=b; login=otter»',
    bearer: 'sent Bearer «otter_otter»',
    basic: 'sent Basic «YTpvdHRlcg==»',
    dockerAuth: '{"auth":"«YTpi»"}',
    xmlElement: '<password>«otter»</password>',
    xmlValueAttribute: '<password value="«otter»"/>',
    tuple: '{password,<<"«otter»">>}',
    xmlEntry: '<entry key="password">«otter»</entry>',
    shortenedSettings: "input_value={«'host': 'd...otter'»}, input_type=dict",
    hexDump: `00000000  «6f 74 74 65 72${' '.repeat(36)}|otter|»`,
    redisCommand: "{ name: 'auth', args: [ «'otter'» ] }",
    generatedUnderAnyName: `upstream=«${RANDOM}»`
  },
  'patterns/refusals REFUSALS': {
    refusedValueThenName: 'invalid value "«otter»" for flag -pin',
    nameThenRefusedValue: 'DB_PASS: parsing "«otter»"',
    passwordReadAsPort: 'invalid port ":«otter»" after host',
    urlCutAtPassword: 'parse "postgres://shop:«otter»": invalid port',
    libpqPort: 'invalid integer value "«otter»" for connection option "port"',
    passwordReadAsHost: 'getaddrinfo ENOTFOUND «otter»@db',
    passwordAfterSpace: 'missing "=" after "«otter»" in connection info string',
    dotenvValue: 'Encountered unexpected whitespace at [«sea otter»].',
    jsonExcerpt: 'Unexpected token \'o\', ..."«ord": otter}»" is not valid JSON',
    headerValue: 'invalid header value "«otter»\\n"',
    fetchHeaderValue: '"«otter»" is an invalid header value'
  },
  'patterns/tool-errors TOOL_ERRORS': {
    yamlAnchor: ["yaml: unknown anchor '«otter»' referenced", "yaml: anchor '«otter»' value contains itself"],
    yamlScalar: [
      'yaml: cannot decode !!str `«otter»` as a !!int',
      'yaml: cannot decode !!str `«sea\notter\n»` as a !!int'
    ],
    valueOfNullKey: 'unsupported map key of type: %!s(<nil>), key: <nil>, value: «"otter"»',
    afterSeparator: ['invalid Yaml document separator: «Otter22»', 'invalid Yaml document separator: apiVersion: v1'],
    unparsedPatch: 'error: unable to parse "«stringData: @otter»": yaml: found character',
    envFileBytes: 'env file a contains invalid utf8 bytes at line 1: [«65 61 233 97»]',
    envFileLine: 'has invalid utf8 bytes : A=«otter»',
    literal: 'invalid literal source «otter», expected key=value',
    envPair: 'error: unknown environment variable: A:«otter»',
    envPairs: 'all resources must be specified before environment changes: «A=sea otter»',
    keyByServer: 'data[«ot+ter»]: Invalid value',
    keyByKubectl: 'error: "A:«otter»" is not valid key name for a Secret',
    repeatedKey: ['repeats the key `«aB3x/Qz7kP2m+W9vR4tY»`', 'cannot add key OAUTH2CLIENT, another key by that name'],
    fileSource: "file sources: [A=«Otter22» B=b]: evalsymlink failure on '/a/«Otter22»'",
    fromFile: 'error: error reading «Otter22»: no such file or directory',
    pairAsField: 'json: unknown field "A=«otter»"',
    splitValue: 'options.index 3 is out of bounds for value «otter»',
    strayArguments: ['unexpected arguments: «Otter22»', 'unexpected arguments: values.yaml'],
    notAList: "range can't iterate over «otter»",
    notATable: ['Ignoring non-table value («otter»)', 'cannot overwrite table with non table for a.b («map[x:otter]»)'],
    schemaValue: [
      "- at '/db/p': '«Otter22»' does not match pattern '^x'",
      "- at '/image/tag': 'latest' does not match pattern '^v'"
    ]
  },
  'patterns/tool-errors TOOL_ERROR_CONDITIONS': {
    fileName: 'file sources: [tls.crt=Prod2.pem]'
  },
  'patterns/sentences SENTENCES': {
    nameThenValue: 'DB_PASSWORD is set to «seaotter»',
    plainWord: 'the password is «seaotter»',
    directive: 'requirepass «otter»',
    quoted: 'the passphrase is "«sea otter»"',
    redisAuth: 'sent AUTH «otter22»',
    sqlPassword: "SET PASSWORD FOR shop = '«otter»'",
    sqlIdentified: "CREATE USER shop IDENTIFIED WITH native BY '«otter»'",
    oraclePassword: 'CREATE USER shop IDENTIFIED BY «otter»;'
  },

  'patterns/vendors WEBHOOKS': {
    slack: 'POST https://hooks.slack.com/services/«T0/B0/seaotter»',
    discord: 'POST https://discord.com/api/webhooks/«1234/seaotter»',
    teams: 'POST https://shop.office.com/webhookb2/«1234/seaotter»',
    telegram: 'POST https://api.telegram.org/bot«1234:seaotter»'
  },
  'patterns/commands COMMAND_CONDITIONS': {
    mayHoldCommand: [
      'sqlplus shop/«otter»',
      'redis-cli -a «otter»',
      'rabbitmqctl add_user shop «otter»',
      'mc alias set a b c «otter»',
      'expdp shop/«otter»',
      'rman target shop/«otter»',
      'echo «otter» | chpasswd',
      'sed s/DB_PASS/«otter»/ a'
    ],
    assignment: inArguments('serve', '--password=«sea otter»'),
    scriptFlag: inArguments('sh', '-c', 'DB_PASSWORD=«otter» ./serve'),
    flag: inArguments('serve', '--password', '«otter»'),
    nextFlag: [inArguments('serve', '--password', '--verbose'), inArguments('serve', '--password', '-v')],
    userFlag: inArguments('curl', '-u', 'shop:«otter»'),
    user: inArguments('curl', '--user', 'shop:«sea otter»')
  },
  'patterns/formats FORMAT_CONDITIONS': { hyphenatedWord: 'sent Bearer challenge' },
  'patterns/logins LOGIN_CONDITIONS': { digestOrVersion: ['using image:v1.2-RC1', 'using shop:Nightly@sha256:0a1b'] },
  'patterns/refusals REFUSAL_CONDITIONS': {
    port: ['invalid port ":tcp" after host', 'invalid port ":DB_PORT" after host', 'invalid port ":99999" after host']
  },
  'patterns/sentences SENTENCE_CONDITIONS': {
    readsAsAState: 'the password is outdated',
    keyOrAuth: 'with key «Otter22»',
    setTo: 'DB_PASSWORD set to «seaotter»',
    stated: 'the token is «otter22»',
    settingOrAddress: ['wrong password host=db22', 'wrong password cache:6379'],
    algorithm: 'password is argon2id-v19'
  }
}
