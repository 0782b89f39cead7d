import { existsSync, readFileSync } from 'node:fs';
import { validateHeaderValue } from 'node:http';
import type { RequestOptions } from 'node:https';
import { createSecureContext, type SecureContext } from 'node:tls';
// The package's index would load every generated client.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { createAgent } from '../agent';
import { ApiError, FatalApiError } from '../errors';
import { codeOf } from '../../util/problems';
import { type PluginCredential, runExecPlugin } from './exec-plugin';
import type { UserEntry } from './kubeconfig-schema';
import { isRecord } from '../objects';
import { tryParseJson } from '../json';
import { systemCertificates } from '../system-certificates';
import type { Target } from './target';
import { hasCertificate } from './user-checks';

/** What every request needs to reach the cluster as the user. */
export interface Credentials {
  readonly options: RequestOptions;
  readonly headers: Record<string, string | string[]>;
  /** It is compared with the local clock, because a local plugin gave the time. */
  readonly expiresAt: number;
}

/** As in kubectl, the file is used first, and `token` is used while the file is missing or empty. */
function savedToken({ token, tokenFile }: UserEntry): string | undefined {
  if (!tokenFile || (token && !existsSync(tokenFile))) return token?.trim();
  const found = readFileSync(tokenFile, 'utf8').trim() || token;
  if (found) return found;
  throw new FatalApiError(`the token file ${tokenFile} is empty: write a token to it, or sign in again`);
}

/**
 * The saved token of the legacy `oidc` auth-provider. sweeper does not refresh it: a refresh token often works
 * only once, so the new one would have to be written to the user's kubeconfig.
 */
function oidcToken({ context, user }: Target): string {
  const token = user['auth-provider']?.config?.['id-token'] ?? '';
  const claims = tryParseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  if (isRecord(claims) && Number(claims.exp) * 1000 > Date.now()) return token;
  const state = isRecord(claims) ? 'has expired' : 'is missing or not valid';
  const fix = 'run `kubectl get --raw /api` with the same kubeconfig and context, and then run sweeper again';
  throw new FatalApiError(
    `the oidc id-token of the context "${context}" ${state}, and sweeper cannot refresh it: ${fix}`,
  );
}

async function optionsFromKubeConfig(target: Target): Promise<RequestOptions> {
  const { server, cluster, user } = target;
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server,
      // Inline data is used before a path. An empty path means that there is no file.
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
  const headers: Credentials['headers'] = { 'Impersonate-User': [asBytes(user.as)] };
  if (user['as-uid']) headers['Impersonate-Uid'] = [asBytes(user['as-uid'])];
  if (user['as-groups']?.length) headers['Impersonate-Group'] = user['as-groups'].map(asBytes);
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {}))
    if (values?.length) headers[`Impersonate-Extra-${escape(key)}`] = values.map(asBytes);
  return headers;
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

function tlsOptions(
  given: RequestOptions,
  plugin: PluginCredential,
): RequestOptions & { secureContext: SecureContext } {
  const isInsecure = given.rejectUnauthorized === false;
  return {
    // Without a context, Node would parse the certificates again for each connection.
    secureContext: createSecureContext({
      ca: given.ca ?? (isInsecure ? undefined : systemCertificates(process.env)),
      // kubectl trusts any certificate that it is given, an intermediate or the server's own included.
      allowPartialTrustChain: true,
      cert: plugin.clientCertificateData ?? given.cert,
      key: plugin.clientKeyData ?? given.key,
    }),
    ...(given.servername && { servername: given.servername }),
    ...(isInsecure && { rejectUnauthorized: false }),
  };
}

/** Credentials that have already expired mean that the local clock is wrong, so the server decides. */
function expiryOf({ expirationTimestamp = '' }: PluginCredential): number {
  const expiresAt = Date.parse(expirationTimestamp);
  return expiresAt > Date.now() ? expiresAt : Infinity;
}

async function gather(target: Target, signal: AbortSignal, maxSockets: number): Promise<Credentials> {
  const url = new URL(target.server);
  const agent = await createAgent(url, target.cluster['proxy-url'], maxSockets);
  const headers = impersonationHeaders(target);
  // Like kubectl, send no credentials without TLS.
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
  const options = { agent, auth: given.auth, ...tlsOptions(given, plugin) };
  return { options, headers, expiresAt: expiryOf(plugin) };
}

/** Reads the user's credentials again, and runs the exec plugin if there is one. */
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
    throw new FatalApiError(`cannot use the context "${target.context}" (${cause}): ${fix}`);
  }
}
