import type { UserEntry } from './kubeconfig-schema';

const REMOVED_PROVIDERS = new Map([
  ['gcp', 'gke-gcloud-auth-plugin'],
  ['azure', 'kubelogin'],
]);

export function hasCertificate(user: UserEntry): boolean {
  return Boolean(user['client-certificate'] ?? user['client-certificate-data']);
}

function conflict(user: UserEntry, one: keyof UserEntry, other: keyof UserEntry): string | false {
  return user[one] !== undefined && user[other] !== undefined && `has both ${one} and ${other}: remove one`;
}

function needsAs(user: UserEntry, key: 'as-uid' | 'as-groups' | 'as-user-extra'): string | false {
  const isSet = Object.keys(user[key] ?? {}).length > 0;
  return isSet && !user.as && `has ${key} without as: add as, give --as, or remove ${key}`;
}

function unsupportedProvider({ 'auth-provider': provider }: UserEntry): string | false {
  if (!provider || provider.name === 'oidc') return false;
  const { name = '' } = provider;
  const plugin = REMOVED_PROVIDERS.get(name) ?? 'for your cluster';
  return `has the auth-provider "${name}", which kubectl does not support either: use the exec plugin ${plugin}`;
}

/** Why kubectl refuses this user, and the fix. Without this check, the run could act as another user, or anonymously. */
export function problemOfUser(user: UserEntry): string | undefined {
  const hasKey = Boolean(user['client-key'] ?? user['client-key-data']);
  return [
    needsAs(user, 'as-uid'),
    needsAs(user, 'as-groups'),
    needsAs(user, 'as-user-extra'),
    conflict(user, 'token', 'username'),
    conflict(user, 'tokenFile', 'username'),
    conflict(user, 'exec', 'auth-provider'),
    conflict(user, 'client-certificate', 'client-certificate-data'),
    conflict(user, 'client-key', 'client-key-data'),
    hasCertificate(user) && !hasKey && 'has a client certificate without a key: add client-key',
    user.exec !== undefined && !user.exec.command && 'has exec without a command: add the command',
    unsupportedProvider(user),
  ].find((problem) => problem !== false);
}
