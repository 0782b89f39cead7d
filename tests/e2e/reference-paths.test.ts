import { expect, test } from '@jest/globals';
import { RESOURCES } from '../../src/model/resources';
import { sharedCluster } from '../harness/cluster';
import { KINDS } from '../harness/kinds';
import { claim, configMap, object, secret } from '../harness/objects';
import { outcomesOf, sweep } from '../unit/decide/sweep';

const cluster = sharedCluster();
const TARGETS = {
  Secret: { build: secret, word: /secret/i },
  ConfigMap: { build: configMap, word: /config ?map/i },
  PersistentVolumeClaim: { build: claim, word: /claim|pvc/i },
};

/** Fields that look like such a reference, and are none. */
const NOT_REFERENCES = [
  // An object's own name and its owners.
  /(^|\.)metadata\./,
  // These name a ResourceClaim, which is a device.
  /resourceClaims\.|resources\.claims\.|[rR]esourceClaimStatus|allocatedResourcesStatus/,
  // A volume of the same pod, and the Jobs of a CronJob.
  /volumeDevices\.|^status\.active\./,
  // These name cluster-scoped objects.
  /\.(storageClassName|volumeName|(current|target)?[vV]olumeAttributesClassName)$/,
];

async function schemasOf(apiVersion) {
  const path = apiVersion === 'v1' ? 'api/v1' : `apis/${apiVersion}`;
  return (await cluster.call('GET', `/openapi/v3/${path}`)).components.schemas;
}

/** Each string field whose name ends in `name`, with what the schema says about it and about the field that holds it. */
function* nameFields(schemas, field, path = []) {
  const type = (field.$ref ?? field.allOf?.[0].$ref)?.split('/').pop();
  const { items, properties = {} } = type ? schemas[type] : field;
  if (items) yield* nameFields(schemas, { description: field.description, ...items }, [...path, 0]);
  for (const [key, child] of Object.entries<any>(properties)) {
    if (child.type === 'string' && /name$/i.test(key)) {
      const isBare = key === 'name';
      const about = isBare && /(Reference|Selector|Source|Projection)$/.test(type) ? field : child;
      yield { path: [...path, key], isTyped: isBare && 'kind' in properties, says: about.description ?? '' };
    } else yield* nameFields(schemas, child, [...path, key]);
  }
}

function kindsNamedBy({ path, isTyped, says }) {
  const kinds = Object.keys(TARGETS);
  if (isTyped && !path.includes('secrets')) return kinds;
  const ownKey = path.findLast((key) => typeof key === 'string' && key !== 'name') ?? '';
  const byKey = kinds.filter((kind) => TARGETS[kind].word.test(ownKey));
  return byKey.length > 0 ? byKey : kinds.filter((kind) => TARGETS[kind].word.test(says));
}

async function referencesOf(kind) {
  const { apiVersion } = KINDS[kind];
  const schemas = await schemasOf(apiVersion);
  const schemaOf = (name) => schemas[Object.keys(schemas).find((type) => type.endsWith(`.${name}`))];
  // A revision's data has no schema. The built-in controllers keep a pod template there.
  const fields =
    kind === 'ControllerRevision'
      ? nameFields(schemas, schemaOf('PodTemplateSpec'), ['data', 'spec', 'template'])
      : nameFields(schemas, schemaOf(kind));
  return [...fields]
    .filter(({ path }) => !NOT_REFERENCES.some((pattern) => pattern.test(path.join('.'))))
    .flatMap((field) => kindsNamedBy(field).map((target) => ({ ...field, target })));
}

function fieldsWith({ path, isTyped, target }, name) {
  const holder = { [path.at(-1)]: name, ...(isTyped && { kind: target }) };
  return path.slice(0, -1).reduceRight((inner, key) => (key === 0 ? [inner] : { [key]: inner }), holder);
}

test.each(RESOURCES.map(({ kind }) => kind.name))(
  "each field of the server's schema by which the kind %s names a Secret, ConfigMap or PVC keeps that object",
  async (kind) => {
    const references = await referencesOf(kind);
    const objects = references.flatMap((reference, index) => [
      object(kind, `user-${index}`, fieldsWith(reference, `ci-${index}`)),
      TARGETS[reference.target].build(`ci-${index}`),
    ]);
    const rule = { kinds: Object.keys(TARGETS) };
    const outcomes = outcomesOf(
      (await sweep({ objects: [...objects, secret('ci-unused')], rule })).decisions,
    );
    const unseen = references
      .filter(({ target }, index) => outcomes[`${target}/ci-${index}`] !== 'keep: in-use')
      .map(({ path, target }) => `${path.join('.')} (${target})`);
    expect([unseen, outcomes['Secret/ci-unused']]).toEqual([[], 'delete: orphaned']);
  },
);

test.each([
  ['Pod', 'spec.volumes.0.csi.nodePublishSecretRef.name', 'Secret'],
  ['Pod', 'spec.volumes.0.projected.sources.0.configMap.name', 'ConfigMap'],
  ['CronJob', 'spec.jobTemplate.spec.template.spec.imagePullSecrets.0.name', 'Secret'],
  ['StatefulSet', 'spec.volumeClaimTemplates.0.spec.dataSourceRef.name', 'PersistentVolumeClaim'],
  ['ControllerRevision', 'data.spec.template.spec.containers.0.envFrom.0.configMapRef.name', 'ConfigMap'],
  ['ServiceAccount', 'secrets.0.name', 'Secret'],
  ['Ingress', 'spec.tls.0.secretName', 'Secret'],
])('the fields found in the schema of the kind %s include %s', async (kind, path, target) => {
  const found = (await referencesOf(kind)).map((each) => [each.path.join('.'), each.target]);
  expect(found).toContainEqual([path, target]);
});
