import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startControlPlane } from '../harness/control-plane';
import { secret } from '../harness/objects';
import { eventually, listen, mustRun, start } from '../harness/processes';
import { isolatedEnv, sweeper, TEST_TIMEOUTS } from '../harness/sweeper';
import { findTool } from '../harness/tools';

// Each kubeconfig is given to kubectl and to sweeper. The API server's audit log says who listed Secrets, and where.

const folder = mkdtempSync(join(tmpdir(), 'sweeper-kubeconfigs-'));
const at = (name) => join(folder, name);
const read = (name) => readFileSync(at(name), 'utf8');
let plane;
let variables;
let tunnels = 0;

/** Stands before the API server, with a certificate that an intermediate authority signed. */
const front = tls.createServer((socket) => {
  const { port } = new URL(variables.SERVER);
  joinSockets(socket, tls.connect({ host: '127.0.0.1', port: Number(port), ca: readFileSync(variables.CA) }));
});

/** Whatever host is asked for, it connects to `front`. */
const proxy = createServer().on('connect', (_, socket) => {
  tunnels++;
  const upstream = connect(Number(variables.PORT), '127.0.0.1', () =>
    socket.write('HTTP/1.1 200 OK\r\n\r\n'),
  );
  joinSockets(socket, upstream);
});

function joinSockets(one, other) {
  for (const end of [one, other]) end.on('error', () => [one, other].forEach((each) => each.destroy()));
  one.pipe(other).pipe(one);
}

function makeCertificate(name, issuer?, ...extensions) {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name}`;
  const files = `-out ${name}.crt -keyout ${name}.key${issuer ? ` -CA ${issuer}.crt -CAkey ${issuer}.key` : ''}`;
  const args = [...`${request} ${files}`.split(' '), ...extensions.flatMap((each) => ['-addext', each])];
  return mustRun(findTool('openssl'), args, { cwd: folder });
}

/** A token that the API server accepts until it expires, and which has the form of an OIDC id-token. */
async function signedToken(cluster) {
  await cluster.call('POST', '/api/v1/namespaces/team/serviceaccounts', { metadata: { name: 'signed' } });
  return (await cluster.call('POST', '/api/v1/namespaces/team/serviceaccounts/signed/token', { spec: {} }))
    .status.token;
}

beforeAll(async () => {
  const leaf = 'basicConstraints=critical,CA:FALSE';
  await makeCertificate('root');
  await makeCertificate('unrelated');
  await makeCertificate('intermediate', 'root');
  await makeCertificate('server', 'intermediate', leaf, 'subjectAltName=IP:127.0.0.1,DNS:api.corp.test');
  await makeCertificate('carol', 'root', leaf);
  writeFileSync(at('chain.crt'), read('server.crt') + read('intermediate.crt'));
  mkdirSync(at('authorities'));
  writeFileSync(at('authorities/root.pem'), read('root.crt'));
  writeFileSync(at('empty'), '');
  const rules = [{ level: 'Metadata', verbs: ['list'], resources: [{ group: '', resources: ['secrets'] }] }];
  writeFileSync(
    at('audit.json'),
    JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['RequestReceived'], rules }),
  );
  plane = await startControlPlane({
    apiServerArgs: [
      `--client-ca-file=${at('root.crt')}`,
      `--audit-policy-file=${at('audit.json')}`,
      `--audit-log-path=${at('audit.log')}`,
    ],
  });
  const { cluster, address } = plane;
  await cluster.namespace([], { name: 'team' });
  // Anonymous requests too, so that a run that lost its credentials shows in the log.
  await cluster.create({
    kind: 'ClusterRoleBinding',
    metadata: { name: 'everyone-reads' },
    roleRef: { kind: 'ClusterRole', name: 'reader' },
    subjects: ['system:authenticated', 'system:unauthenticated'].map((name) => ({ kind: 'Group', name })),
  });
  await cluster.bind({
    kind: 'ClusterRole',
    metadata: { name: 'reader' },
    rules: [{ verbs: ['get', 'list'], apiGroups: ['*'], resources: ['*'] }],
  });
  writeFileSync(at('limited.token'), `${address.tokens.limited}\n`);
  front.setSecureContext({ cert: read('chain.crt'), key: read('server.key') });
  const claims = Buffer.from('{"exp":1}').toString('base64url');
  variables = {
    FOLDER: folder,
    SERVER: address.server,
    CA: cluster.certificateFile,
    PORT: await listen(front),
    PROXY: `127.0.0.1:${await listen(proxy)}`,
    ADMIN: address.tokens.admin,
    LIMITED: address.tokens.limited,
    VALID_JWT: await signedToken(cluster),
    EXPIRED_JWT: `e30.${claims}.e30`,
  };
});
afterAll(() => {
  plane?.stop();
  front.close();
  proxy.close();
  rmSync(folder, { recursive: true });
});

const fill = (text) => text.replace(/\$([A-Z_]+)/g, (whole, name) => variables[name] ?? whole);

/** Each part is YAML text, in which `$NAME` stands for one of the variables. */
function writeKubeconfig({
  user = 'token: $ADMIN',
  cluster = 'server: "$SERVER", certificate-authority: $CA',
  context = 'namespace: team',
  before = '',
  after = '',
}) {
  const text = `${before}
current-context: test
contexts: [{name: test, context: {cluster: test, user: test, ${context}}}]
clusters: [{name: test, cluster: {${cluster}}}]
users:
- {name: test, user: {${user}}}
${after}`;
  writeFileSync(at('kubeconfig'), fill(text));
  return at('kubeconfig');
}

/** A plugin that runs this script, in which `info` is its input and `answer` prints a credential. */
function plugin(script, settings = 'interactiveMode: Never') {
  const program = `const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
    const answer = (status) => console.log(JSON.stringify({ ...info, status })); ${script}`;
  const command = `command: ${process.execPath}, args: [-e, ${JSON.stringify(program)}]`;
  return `exec: {apiVersion: client.authentication.k8s.io/v1, ${command}, ${settings}}`;
}

const FAILING_PLUGIN = plugin('process.exit(1)');
const CERTIFICATE = 'client-certificate: carol.crt, client-key: carol.key';
const WITH_CHAIN = 'server: "https://127.0.0.1:$PORT"';
const BEHIND_PROXY = 'server: "https://api.corp.test", certificate-authority: root.crt';
const oidc = (token) =>
  `auth-provider: {name: oidc, config: {client-id: test, idp-issuer-url: "$SERVER", id-token: "${token}"}}`;

/** `sees` is what differs from admin in the namespace team. With `refuses`, both stop, and sweeper says that. */
const KUBECONFIGS = [
  { name: 'a token', sees: {} },
  { name: 'a context with no namespace', context: '', sees: { namespace: 'default' } },
  {
    name: 'POD_NAMESPACE outside a pod',
    context: '',
    env: { POD_NAMESPACE: 'team' },
    sees: { namespace: 'default' },
  },
  {
    name: 'a namespace that is a number',
    context: 'namespace: 123',
    refuses: /\.contexts\[0\]\.context\.namespace must be text/,
  },

  {
    name: 'as with a uid, groups and extras',
    user: 'token: $ADMIN, as: zoë, as-uid: "7", as-groups: [a, b], as-user-extra: {"corp.test/scope (ü%)": [c, d]}',
    sees: {
      as: { username: 'zoë', uid: '7', groups: ['a', 'b'], extra: { 'corp.test/scope (ü%)': ['c', 'd'] } },
    },
  },
  { name: 'as-groups without as', user: 'token: $ADMIN, as-groups: [a]', refuses: /as-groups without as/ },
  { name: 'as-uid without as', user: 'token: $ADMIN, as-uid: "7"', refuses: /as-uid without as/ },
  {
    name: 'as-user-extra without as',
    user: 'token: $ADMIN, as-user-extra: {a: [b]}',
    refuses: /as-user-extra without as/,
  },
  {
    name: 'empty impersonation fields',
    user: 'token: $ADMIN, as: "", as-groups: [], as-user-extra: null',
    sees: {},
  },
  { name: 'as that YAML reads as false', user: 'token: $ADMIN, as: no', refuses: /\.as must be text/ },
  {
    name: 'as-groups that is no list',
    user: 'token: $ADMIN, as: ann, as-groups: a',
    refuses: /as-groups must be a list/,
  },
  {
    name: '--as over as, as-uid and as-groups',
    user: 'token: $ADMIN, as: ann, as-uid: "7", as-groups: [a]',
    args: ['--as', 'bob'],
    sees: { as: { username: 'bob', uid: '7', groups: ['a'] } },
  },
  {
    name: '--as over as-groups alone',
    user: 'token: $ADMIN, as-groups: [a]',
    args: ['--as', 'bob'],
    sees: { as: { username: 'bob', groups: ['a'] } },
  },

  {
    name: 'as in a merged anchor',
    before: 'x: &x {as: ann}',
    user: 'token: $ADMIN, <<: *x',
    sees: { as: { username: 'ann' } },
  },
  {
    name: 'as before a merge key',
    user: 'token: $ADMIN, as: bob, <<: {as: ann}',
    sees: { as: { username: 'ann' } },
  },
  {
    name: 'as after a merge key',
    user: 'token: $ADMIN, <<: {as: ann}, as: bob',
    sees: { as: { username: 'bob' } },
  },
  {
    name: 'a merged list of maps',
    user: '<<: [{as: ann}, {as: bob, token: $ADMIN}]',
    sees: { as: { username: 'ann' } },
  },
  { name: 'two merge keys', user: '<<: {as: ann}, <<: {token: $ADMIN}', sees: { as: { username: 'ann' } } },
  { name: 'a repeated key', user: 'token: $ADMIN, token: $LIMITED', sees: { user: 'limited' } },
  {
    name: 'a repeated user name',
    after: '- {name: test, user: {token: $LIMITED}}',
    refuses: /the user "test" twice/,
  },
  { name: 'a trailing document marker', after: '---\n', sees: {} },
  { name: 'a second document', after: '---\ncurrent-context: other\n', sees: {} },

  {
    name: 'a token beside a token file',
    user: 'token: $ADMIN, tokenFile: limited.token',
    sees: { user: 'limited' },
  },
  { name: 'a token beside a missing token file', user: 'token: $ADMIN, tokenFile: missing', sees: {} },
  { name: 'a missing token file', user: 'tokenFile: missing', refuses: /ENOENT .*missing/ },
  { name: 'an empty token file', user: 'tokenFile: empty', refuses: /token file .* is empty/ },
  {
    name: 'a token beside a username',
    user: 'token: $ADMIN, username: a',
    refuses: /both token and username/,
  },
  {
    name: 'a token file beside a username',
    user: 'tokenFile: limited.token, username: a',
    refuses: /both tokenFile and username/,
  },
  {
    name: 'a client certificate without a key',
    user: 'client-certificate: carol.crt',
    refuses: /without a key/,
  },
  {
    name: 'a client certificate given twice',
    user: `${CERTIFICATE}, client-certificate-data: eA==`,
    refuses: /both client-certificate and/,
  },
  {
    name: 'a client key given twice',
    user: `${CERTIFICATE}, client-key-data: eA==`,
    refuses: /both client-key and/,
  },

  { name: 'a token beside a failing plugin', user: `token: $ADMIN, ${FAILING_PLUGIN}`, sees: {} },
  {
    name: 'a token file beside a failing plugin',
    user: `tokenFile: limited.token, ${FAILING_PLUGIN}`,
    sees: { user: 'limited' },
  },
  {
    name: 'a certificate beside a failing plugin',
    user: `${CERTIFICATE}, ${FAILING_PLUGIN}`,
    sees: { user: 'carol' },
  },
  {
    name: 'a plugin with a prompt',
    user: plugin('process.stderr.write("enter ABCD"); answer({ token: "$ADMIN" })'),
    sees: {},
    shows: 'enter ABCD',
  },
  {
    name: 'a plugin that fails',
    user: plugin('console.error("session ended"); process.exit(1)'),
    refuses: /failed \(session ended\)/,
  },
  {
    name: 'a plugin that prints no credential',
    user: plugin('answer({})'),
    refuses: /printed no credential/,
  },
  {
    name: 'a plugin that prints a certificate without a key',
    user: plugin('answer({ clientCertificateData: fs.readFileSync("$FOLDER/carol.crt", "utf8") })'),
    refuses: /only one of a certificate and its key/,
  },
  {
    name: 'a plugin that needs a terminal',
    user: plugin('answer({ token: "$ADMIN" })', 'interactiveMode: Always'),
    refuses: /needs a terminal/,
  },
  {
    name: 'a plugin without a command',
    user: 'exec: {apiVersion: client.authentication.k8s.io/v1beta1}',
    refuses: /exec without a command/,
  },
  {
    name: 'a plugin that reads the cluster and its exec extension',
    cluster:
      'server: "$SERVER", certificate-authority: $CA, extensions: [{name: other, extension: {}}, {name: client.authentication.k8s.io/exec, extension: {token: $LIMITED}}]',
    user: plugin(
      'console.error(Object.keys(info.spec.cluster).sort().join()); answer(info.spec.cluster.config)',
      'interactiveMode: Never, provideClusterInfo: yes',
    ),
    sees: { user: 'limited' },
    shows: 'certificate-authority-data,config,server\n',
  },

  {
    name: 'a valid oidc token',
    user: oidc('$VALID_JWT'),
    sees: { user: 'system:serviceaccount:team:signed' },
  },
  {
    name: 'an expired oidc token',
    user: oidc('$EXPIRED_JWT'),
    refuses: /has expired, and sweeper cannot refresh it: run `kubectl/,
  },
  { name: 'an oidc provider without a token', user: oidc(''), refuses: /is missing .* run `kubectl/ },
  { name: 'a token beside an expired oidc token', user: `token: $ADMIN, ${oidc('$EXPIRED_JWT')}`, sees: {} },
  {
    name: 'a plugin beside an auth-provider',
    user: `${oidc('$VALID_JWT')}, ${FAILING_PLUGIN}`,
    refuses: /both exec and auth-provider/,
  },
  {
    name: 'an unknown auth-provider',
    user: 'auth-provider: {name: other}',
    refuses: /auth-provider "other"/,
  },
  {
    name: 'the removed gcp auth-provider',
    user: 'auth-provider: {name: gcp, config: {access-token: $ADMIN}}',
    refuses: /gke-gcloud-auth-plugin/,
  },

  ...['root', 'intermediate', 'server'].map((name) => ({
    name: `the ${name} certificate as the authority`,
    cluster: `${WITH_CHAIN}, certificate-authority: ${name}.crt`,
    sees: {},
  })),
  { name: 'no authority', cluster: WITH_CHAIN, refuses: /is not trusted/ },
  { name: 'SSL_CERT_FILE', cluster: WITH_CHAIN, env: { SSL_CERT_FILE: at('root.crt') }, sees: {} },
  { name: 'SSL_CERT_DIR', cluster: WITH_CHAIN, env: { SSL_CERT_DIR: at('authorities') }, sees: {} },
  {
    name: 'SSL_CERT_FILE beside an unrelated authority',
    cluster: `${WITH_CHAIN}, certificate-authority: unrelated.crt`,
    env: { SSL_CERT_FILE: at('root.crt') },
    refuses: /is not trusted/,
  },
  {
    name: 'insecure-skip-tls-verify: yes',
    cluster: `${WITH_CHAIN}, insecure-skip-tls-verify: yes`,
    sees: {},
  },
  {
    name: 'insecure-skip-tls-verify: off',
    cluster: `${WITH_CHAIN}, insecure-skip-tls-verify: off`,
    refuses: /is not trusted/,
  },

  {
    name: 'HTTPS_PROXY without a scheme',
    cluster: BEHIND_PROXY,
    env: { HTTPS_PROXY: '$PROXY' },
    sees: { proxied: true },
  },
  {
    name: 'NO_PROXY for a similar domain',
    cluster: BEHIND_PROXY,
    env: { https_proxy: 'http://$PROXY', NO_PROXY: 'orp.test' },
    sees: { proxied: true },
  },
  { name: 'HTTPS_PROXY and a server on loopback', env: { HTTPS_PROXY: '$PROXY' }, sees: {} },
  {
    name: 'proxy-url without a scheme',
    cluster: `${BEHIND_PROXY}, proxy-url: "$PROXY"`,
    refuses: /no valid proxy-url/,
  },
  {
    name: 'proxy-url beside NO_PROXY',
    cluster: `${BEHIND_PROXY}, proxy-url: "http://$PROXY"`,
    env: { NO_PROXY: '*' },
    sees: { proxied: true },
  },
];

/** Runs a program, and tells what the server saw of it. */
async function observe(agent, run) {
  const [logged, tunnelsBefore] = [read('audit.log').length, tunnels];
  const { code, stderr } = await run();
  const findList = () =>
    read('audit.log')
      .slice(logged)
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .find(({ userAgent }) => userAgent.startsWith(agent));
  const list = code === 0 ? await eventually('the audit log', findList) : findList();
  const as = list?.impersonatedUser;
  const groups = as?.groups.filter((group) => group !== 'system:authenticated');
  const sees = list && {
    user: list.user.username,
    as: as && { ...as, groups: groups.length > 0 ? groups : undefined },
    namespace: list.objectRef.namespace,
    proxied: tunnels > tunnelsBefore,
  };
  return { failed: code !== 0, sees, stderr };
}

test.each<any>(KUBECONFIGS)(
  'kubectl and sweeper agree on $name',
  async ({ args = [], env: given = {}, sees, refuses, shows = '', ...parts }) => {
    const flags = ['--kubeconfig', writeKubeconfig(parts), ...args];
    const env = JSON.parse(fill(JSON.stringify(given)));
    // KUBERNETES_MASTER replaces kubectl's default address, should it ever find no server in the file.
    const kubectlEnv = isolatedEnv({ ...env, HOME: folder, KUBERNETES_MASTER: variables.SERVER });
    const ofKubectl = await observe(
      'kubectl',
      () => start(findTool('kubectl'), ['get', 'secrets', ...flags], { env: kubectlEnv }).ended,
    );
    const ofSweeper = await observe('sweeper', () =>
      sweeper(['run', '--prefix', 'job-', '--dry-run', ...flags], { env, timeouts: TEST_TIMEOUTS }),
    );
    const expected = {
      failed: Boolean(refuses),
      sees: sees && { user: 'admin', namespace: 'team', proxied: false, ...sees },
      stderr: expect.stringContaining(shows),
    };
    expect({ ofKubectl, ofSweeper }).toEqual({
      ofKubectl: expected,
      ofSweeper: { ...expected, ...(refuses && { stderr: expect.stringMatching(refuses) }) },
    });
  },
);

test.each([
  { name: 'a client certificate in files', user: () => CERTIFICATE },
  {
    name: 'a client certificate inline',
    user: () =>
      `client-certificate-data: ${btoa(read('carol.crt'))}, client-key-data: ${btoa(read('carol.key'))}`,
  },
  {
    name: "an exec plugin's certificate",
    user: () =>
      plugin(`const read = (name) => fs.readFileSync("$FOLDER/" + name, "utf8");
        answer({ clientCertificateData: read("carol.crt"), clientKeyData: read("carol.key") })`),
  },
])('sweeper signs in with $name, and deletes', async ({ user }) => {
  const { cluster } = plane;
  const objects = [secret('job-1')];
  const namespace = await cluster.namespace(objects);
  await cluster.grant(namespace, { delete: 'jobs.batch,secrets,persistentvolumeclaims' }, 'carol');
  const kubeconfig = writeKubeconfig({ user: user() });
  const { code } = await sweeper(`run --prefix job- -n ${namespace}`, { kubeconfig });
  expect([code, await cluster.deletedOf(objects, namespace)]).toEqual([0, ['Secret/job-1']]);
});
