import { existsSync, readFileSync } from 'node:fs';
import { validateHeaderValue } from 'node:http';
import type { RequestOptions } from 'node:https';
import { createSecureContext } from 'node:tls';
// The package's index would bring in every generated client.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { createAgent } from '../agent';
import { ApiError } from '../errors';
import { codeOf } from '../../util/problems';
import { type PluginCredential, runExecPlugin } from './exec-plugin';
import type { UserEntry } from './kubeconfig-schema';
import { isRecord } from '../objects';
import { oidcToken } from './oidc';
import { systemCertificates } from '../system-certificates';
import type { Target } from './target';
import { hasCertificate } from './user-checks';

/** What every request needs to reach the cluster as the user. */
export interface Credentials {
  readonly options: RequestOptions;
  readonly headers: Record<string, string | string[]>;
  /** On the local clock, since a local plugin gave the time. */
  readonly expiresAt: number;
}

/** As in kubectl the file wins, and `token` stands in while the file is missing or empty. */
function savedToken({ token, tokenFile }: UserEntry): string | undefined {
  if (!tokenFile || (token && !existsSync(tokenFile))) return token?.trim();
  const found = readFileSync(tokenFile, 'utf8').trim() || token;
  if (found) return found;
  throw new ApiError(`the token file ${tokenFile} is empty: write a token to it, or sign in again`, {
    affectsAllRequests: true,
  });
}

async function optionsFromKubeConfig(target: Target): Promise<RequestOptions> {
  const { server, cluster, user } = target;
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server,
      // An empty path stands for none, and inline data beats a path.
      caFile: cluster['certificate-authority-data'] ? '' : cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      skipTLSVerify: cluster['insecure-skip-tls-verify'] === true,
      tlsServerName: cluster['tls-server-name'],
    },
    {
      name: 'user',
      token: savedToken(user) ?? (user['auth-provider'] && oidcToken(target)),
      certFile: user['client-certificate'],
      certData: user['client-certificate-data'],
      keyFile: user['client-key'],
      keyData: user['client-key-data'],
      username: user.username,
      password: user.password ?? '',
    },
  );
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

function impersonationHeaders({ user }: Target): Credentials['headers'] {
  if (!user.as) return {};
  // Node sends headers as Latin-1, and Kubernetes reads them as UTF-8.
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  // The server decodes the key of an extra as it does a URL. A header's name cannot hold parentheses.
  const escape = (key: string): string =>
    encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
  const lists: [string, string[] | undefined][] = [
    ['User', [user.as]],
    ['Uid', user['as-uid'] ? [user['as-uid']] : []],
    ['Group', user['as-groups']],
    ...Object.entries(user['as-user-extra'] ?? {}).map(([key, values]): [string, string[] | undefined] => [
      `Extra-${escape(key)}`,
      values,
    ]),
  ];
  return Object.fromEntries(
    lists.flatMap(([name, values]) => (values?.length ? [[`Impersonate-${name}`, values.map(asBytes)]] : [])),
  );
}

/** The `spec.cluster` of an ExecCredential. */
function clusterInfo({ cluster }: Target, ca: RequestOptions['ca']): object {
  const { extensions, ...fields } = cluster;
  return {
    ...fields,
    'certificate-authority': undefined,
    'certificate-authority-data': ca?.toString('base64'),
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension ?? null,
  };
}

async function gather(target: Target, signal: AbortSignal, maxSockets: number): Promise<Credentials> {
  const url = new URL(target.server);
  const agent = await createAgent(url, target.cluster['proxy-url'], maxSockets);
  const headers = impersonationHeaders(target);
  // Like kubectl, send no credential in the clear.
  if (url.protocol === 'http:') return { options: { agent }, headers, expiresAt: Infinity };

  const given = await optionsFromKubeConfig(target);
  const saved = isRecord(given.headers) ? given.headers.Authorization : undefined;
  // Like kubectl, run the plugin only for a user with no other credential.
  const exec = saved || given.auth || hasCertificate(target.user) ? undefined : target.user.exec;
  const plugin: PluginCredential = exec
    ? await runExecPlugin(exec, clusterInfo(target, given.ca), signal)
    : {};
  const authorization = plugin.token ? `Bearer ${plugin.token}` : saved;
  if (typeof authorization === 'string') headers.Authorization = authorization;
  for (const [name, value] of Object.entries(headers)) validateHeaderValue(name, String(value));

  // Built once, where Node would parse the certificates again for each connection.
  const secureContext = createSecureContext({
    ca: given.ca ?? (given.rejectUnauthorized === false ? undefined : systemCertificates(process.env)),
    // kubectl trusts any certificate that it is given, an intermediate or the server's own included.
    allowPartialTrustChain: true,
    cert: plugin.clientCertificateData ?? given.cert,
    key: plugin.clientKeyData ?? given.key,
  });
  const tls = {
    secureContext,
    ...(given.servername && { servername: given.servername }),
    ...(given.rejectUnauthorized === false && { rejectUnauthorized: false }),
  };
  const expiresAt = Date.parse(plugin.expirationTimestamp ?? '');
  // A credential that is stale on arrival means a wrong local clock, so let the server decide.
  return {
    options: { agent, auth: given.auth, ...tls },
    headers,
    expiresAt: expiresAt > Date.now() ? expiresAt : Infinity,
  };
}

/** Reads the user's credentials afresh, running the exec plugin if there is one. */
export async function loadCredentials(
  target: Target,
  signal: AbortSignal,
  maxSockets: number,
): Promise<Credentials> {
  try {
    return await gather(target, signal, maxSockets);
  } catch (error) {
    if (error instanceof ApiError || signal.aborted) throw error;
    // A library's message may quote the credential, so only the code and the path are shown.
    const path = isRecord(error) && typeof error.path === 'string' ? ` ${error.path}` : '';
    const cause = `${codeOf(error) ?? 'unknown error'}${path}`;
    const fix = 'check its certificates, token and proxy in the kubeconfig, or sign in again';
    throw new ApiError(`cannot use the context "${target.context}" (${cause}): ${fix}`, {
      affectsAllRequests: true,
    });
  }
}
