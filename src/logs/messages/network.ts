import { type MessageRow, rowsFor } from './row.js'

export const NETWORK: MessageRow[] = [
  ...rowsFor('unknown-host', [
    {
      pattern: /(?:ENOTFOUND|EAI_AGAIN|EAI_NONAME) (?<host>[\w.-]{1,253})/,
      sample: 'Error: getaddrinfo ENOTFOUND orders-db',
      subject: 'orders-db'
    },
    {
      pattern: /\blookup (?<host>[\w.-]{1,253})(?: on \S{1,60})?: /,
      sample: 'dial tcp: lookup orders-db on 10.96.0.10:53: no such host',
      subject: 'orders-db'
    },
    {
      pattern:
        /UnknownHostException: (?:(?:Failed to resolve|Unable to resolve host) ["'])?(?<host>[\w.-]{1,253})(?=$|[:'"\n)\]}])/,
      sample: 'java.net.UnknownHostException: orders-db',
      subject: 'orders-db'
    },
    {
      pattern:
        /(?:could not translate host name|(?:could not|couldn't|failed to|unable to|cannot|can't) resolve (?:host(?:name)?(?: address)?:?|server|address(?= ')|(?=['"][\w.:-]{1,253}['"](?: \(|:)))|host not found in (?:upstream|resolver)|Unknown (?:MySQL )?server host|getaddrinfo for|bad address|unknown host:?) ?["'‘]?(?<host>[\w.-]{1,253})/i,
      sample: 'nginx: [emerg] host not found in upstream "api:8080" in /etc/nginx/nginx.conf:12',
      subject: 'api'
    },
    {
      pattern:
        /Name or service not known|(?:Temporary )?failure in name resolution|Name does not resolve|nodename nor servname|No address associated with hostname|no such host|gaierror|getaddrinfo(?:\(3\))?(?: failed|:)|\bENOTFOUND\b|EAI_AGAIN|NXDOMAIN|UnknownHost|UnresolvedAddress|failed to lookup address|DNS (?:resolution|lookup) failed|Name resolution failed|No resolvable bootstrap urls|could not be resolved \(|issue connecting with your hostname/i,
      sample: 'redis.exceptions.ConnectionError: Error -2 connecting to cache:6379. Name or service not known.',
      subject: 'cache'
    }
  ]),
  ...rowsFor('dependency-unreachable', [
    {
      pattern:
        /ECONNREFUSED|\bETIMEDOUT|EHOSTUNREACH|ENETUNREACH|connection ?refused|refused the connection|Connection to \S{1,200} refused|actively refused|no route to host|(?:network|host) is unreachable|Connect call failed|\bdial unix \S{1,200} connect: no such file/i,
      sample: 'Error: connect ECONNREFUSED 10.0.0.7:5432',
      subject: '10.0.0.7:5432'
    },
    {
      pattern:
        /\bdial (?:tcp|udp).{0,200}(?:timeout|deadline exceeded)|connect(?:ion)?(?: attempt)? ?(?:timed? ?out)(?! ?[:=] ?\d)|(?:connection|connecting) to .{1,200}(?:timed out|timeout expired)|time(?:d )?out (?:\w{1,10} ){0,3}connect|OpenTimeout|due to connection timeout|configured HttpClient\.Timeout/i,
      sample: 'dial tcp 10.0.0.7:5432: i/o timeout',
      subject: '10.0.0.7:5432'
    },
    {
      pattern:
        /Connection to node \S{1,10} \(.{1,200}\) could not be established|Can't reach database server|^\S{1,200}:\d+ - no response/,
      sample: 'Connection to node -1 (kafka/10.0.0.7:9092) could not be established. Broker may not be available.',
      subject: 'kafka:9092'
    },
    {
      pattern:
        /^(?:socket\.timeout|TimeoutError): timed out|i\/o timeout|Timeout acquiring a connection|\b(?:ping|connect|dial)\w{0,3}\b.{0,100}deadline exceeded/i,
      rank: 'last',
      sample: 'TimeoutError: timed out'
    },
    {
      pattern:
        /(?:could not|couldn't|cannot|can't|unable to|failed to|not possible to|error) (?:connect|reach|establish|open tcp)|connection (?:attempt )?(?:to .{1,100} )?(?:failed|error)|Communications link failure|NoBrokersAvailable|run out of available brokers|brokers? (?:are |is )?down|Server ?selection ?(?:timed? ?out|error)|\bunreachable\b(?! code)|not reachable|code = Unavailable|14 UNAVAILABLE|time(?:d )?out .{0,30}waiting (?:for|\d+ seconds for) \S{1,100}:\d|AMQPConnectionError|waiting for a node assignment|Client\.Timeout exceeded|MaxRetriesPerRequest/i,
      rank: 'last',
      sample: 'kafka.errors.NoBrokersAvailable: NoBrokersAvailable'
    }
  ])
]
