import { ApiError } from '../errors';
import { tryParseJson } from '../json';
import { isRecord } from '../objects';
import type { Target } from './target';

/**
 * The saved token of the legacy `oidc` auth-provider. sweeper does not refresh it: a refresh token often works
 * only once, so the new one would have to be written to the user's kubeconfig.
 */
export function oidcToken({ context, user }: Target): string {
  const token = user['auth-provider']?.config?.['id-token'] ?? '';
  const claims = tryParseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  if (isRecord(claims) && Number(claims.exp) * 1000 > Date.now()) return token;
  const state = isRecord(claims) ? 'has expired' : 'is missing or not valid';
  const fix = 'run `kubectl get --raw /api` with the same kubeconfig and context, and then run sweeper again';
  throw new ApiError(
    `the oidc id-token of the context "${context}" ${state}, and sweeper cannot refresh it: ${fix}`,
    { affectsAllRequests: true },
  );
}
