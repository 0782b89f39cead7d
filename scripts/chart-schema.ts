import { DURATION_PATTERN } from '../src/util/time';
import type { FILE_KEYS } from '../src/config/schema';
import { SEARCH_PLACES } from '../src/model/permissions';
import { rulesFileSchema } from './schemas';

type Schema = Record<string, unknown>;

const text = { type: 'string' };
const word = { type: 'string', minLength: 1 };
const toggle = { type: 'boolean' };
/** The API server checks what is inside. */
const kubernetesObject = { type: 'object' };
const textByName = { type: 'object', additionalProperties: text };

const matching = (pattern: string): Schema => ({ type: 'string', pattern });
const wholeNumber = (minimum: number, maximum = 1e9): Schema => ({ type: 'integer', minimum, maximum });
const listOf = (items: unknown, minItems = 0): Schema => ({ type: 'array', items, minItems });

/** Helm drops a key that is set to null, so one whose absence would change the run must be required. */
function keys(required: Record<string, unknown>, optional: Record<string, unknown> = {}): Schema {
  return {
    type: 'object',
    properties: { ...required, ...optional },
    required: Object.keys(required),
    additionalProperties: false,
  };
}

const objectName = matching('^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$');
const pluralAndGroup = matching('^[-a-z0-9]+([.][-a-z0-9]+)+$');

const policyRule = keys(
  {
    apiGroups: listOf(matching('^[^*]*$'), 1),
    resources: listOf(matching('^[^*]+$'), 1),
    verbs: listOf({ enum: ['get', 'list', 'create', 'patch', 'delete'] }, 1),
  },
  { resourceNames: listOf(word) },
);

/** The schema of the chart's values. Its patterns are also read by Go, which has no look-around. */
export function chartValuesSchema(): Schema {
  const { $schema, properties } = rulesFileSchema();
  const file = properties as Record<keyof typeof FILE_KEYS, Schema>;
  const [namespace] = file.namespaces.anyOf as Schema[];
  const selects = ['preset', 'prefix', 'pattern', 'selector', 'all'].map((key) => ({ required: [key] }));
  // `helm upgrade --reuse-values` takes its defaults from the installed chart, so no key may be added here.
  const required = {
    rules: { ...file.rules, items: { ...(file.rules.items as Schema), anyOf: selects } },
    allNamespaces: toggle,
    dryRun: toggle,
    events: toggle,
    schedule: word,
    suspend: toggle,
    activeDeadlineSeconds: wholeNumber(90),
    successfulJobsHistoryLimit: wholeNumber(0),
    failedJobsHistoryLimit: wholeNumber(1),
    image: keys(
      {
        repository: matching('^[^@\\s]*[^@:/\\s]$'),
        pullPolicy: { enum: ['Always', 'IfNotPresent', 'Never'] },
      },
      { tag: matching('^(\\w[-.\\w]*)?$'), digest: matching('^(sha256:[a-f0-9]{64})?$') },
    ),
    serviceAccount: keys({ create: toggle }, { name: objectName, annotations: textByName }),
    rbac: keys(
      { create: toggle },
      {
        extraRules: listOf(policyRule),
        search: { enum: ['', ...SEARCH_PLACES] },
        searchKinds: listOf(pluralAndGroup),
      },
    ),
    pushgateway: keys({}, { url: matching('^(https?://[^?#\\s]+)?$') }),
    webhook: keys({ secretKey: word }, { secretName: objectName }),
    prometheusRule: keys(
      { enabled: toggle, successWithin: matching(DURATION_PATTERN) },
      { labels: textByName, alertLabels: textByName },
    ),
  };
  const optional = {
    $schema: file.$schema,
    version: file.version,
    namespaces: { anyOf: [namespace, listOf(namespace)] },
    namespaceSelector: text,
    excludeNamespaces: file.excludeNamespaces,
    // The templates check the key, since Helm prints a value that fails a pattern, and it may be a private key.
    backup: keys({}, { existingClaim: objectName, key: text, keep: matching(DURATION_PATTERN) }),
    tests: keys({}, { enabled: toggle }),
    maxDeletes: { ...wholeNumber(0), type: ['integer', 'null'] },
    abortAbove: { ...wholeNumber(0), type: ['integer', 'null'] },
    // The CLI would take a leading dash for a flag, and would trim spaces.
    clusterName: { ...matching('^([^-\\x00-\\x20]([^\\x00-\\x1f]*[^\\x00-\\x20])?)?$'), maxLength: 253 },
    dashboard: keys({}, { enabled: toggle }),
    timeZone: text,
    fullnameOverride: { ...objectName, maxLength: 52 },
    imagePullSecrets: listOf(keys({ name: word })),
    resources: kubernetesObject,
    nodeSelector: textByName,
    tolerations: listOf(kubernetesObject),
    affinity: kubernetesObject,
    priorityClassName: text,
    podAnnotations: textByName,
    podLabels: textByName,
    podSecurityContext: kubernetesObject,
    securityContext: kubernetesObject,
    extraArgs: listOf(word),
    extraEnv: listOf(keys({ name: word }, { value: text, valueFrom: kubernetesObject })),
    // A parent chart adds these two.
    global: { type: 'object' },
    enabled: toggle,
  };
  return { $schema, title: 'sweeper chart values', ...keys(required, optional) };
}
