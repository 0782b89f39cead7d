import { expect, test } from '@jest/globals';
import { ago, configMap, object, pod, secret } from '../../harness/objects';
import { checkAfter, textOf } from '../act/check';
import { outcomeOf, sweep } from './sweep';

const orders = object('Widget', 'orders');
const of = (app, options = {}) => configMap('ci-1', { labels: { app }, ...options });
const by = (kind, name = "metadata.labels['app']") => ({
  kinds: ['configmaps'],
  references: 'jobs',
  ownedBy: { kind, name },
});
const [ALIVE, UNKNOWN, DELETED] = ['keep: owner-alive', 'keep: owner-unknown', 'delete: orphaned'];

test.each<any>([
  { name: 'exists', objects: [of('orders'), orders], is: ALIVE },
  { name: 'is gone', objects: [of('gone'), orders], is: DELETED },
  { name: 'is of another kind', objects: [of('orders'), pod('orders')], is: DELETED },
  {
    name: 'is of a kind that the run lists',
    objects: [of('orders'), pod('orders', { ended: '2h' })],
    rule: by('Pod'),
    is: ALIVE,
  },
  {
    name: 'is gone, of a kind that the run lists',
    objects: [of('orders'), pod('other')],
    rule: by('Pod'),
    is: DELETED,
  },
  {
    name: 'is cluster-scoped',
    objects: [of('tall'), object('Cactus', 'tall')],
    rule: by('Cactus'),
    is: ALIVE,
  },
  {
    name: 'is deleted by this run',
    objects: [of('ci-2'), configMap('ci-2', { labels: { app: 'gone' } })],
    rule: by('ConfigMap'),
    is: ALIVE,
  },
  {
    name: 'is of a kind in allowOwners',
    objects: [of('orders'), orders],
    rule: { ...by('Widget'), allowOwners: ['Widget'] },
    is: ALIVE,
  },
  { name: 'cannot be read', objects: [of('orders')], unreadable: [orders], is: UNKNOWN },
  {
    name: 'is forbidden, and in allowOwners',
    objects: [of('orders')],
    forbidden: [orders],
    rule: { ...by('Widget'), allowOwners: ['Widget'] },
    is: UNKNOWN,
  },
  { name: 'is not named', objects: [configMap('ci-1')], is: UNKNOWN },
  ...['', 'Orders', 'a_b', '-a', 'a/b'].map((app) => ({
    name: `has the invalid name "${app}"`,
    objects: [of(app)],
    is: UNKNOWN,
  })),
  { name: 'is gone, and its name has 61 characters', objects: [of('a'.repeat(61))], is: DELETED },
  { name: 'is gone, and its name has 62 characters', objects: [of('a'.repeat(62))], is: UNKNOWN },
  {
    name: 'exists, and its name has 63 characters',
    objects: [of('a'.repeat(63)), object('Widget', 'a'.repeat(63))],
    is: ALIVE,
  },
  {
    name: 'is gone, and an annotation has its long name',
    objects: [configMap('ci-1', { annotations: { app: 'a'.repeat(63) } })],
    rule: by('Widget', "metadata.annotations['app']"),
    is: DELETED,
  },
])('the owner $name', async ({ objects, rule = by('Widget'), is, ...situation }) => {
  expect(await outcomeOf('ci-1', objects, rule, situation)).toBe(is);
});

test('an owner that is not named is a doubt, which removes no grace mark', async () => {
  const marked = configMap('ci-1', { annotations: { 'sweeper/marked': ago('2h') } });
  expect(await outcomeOf('ci-1', [marked], { ...by('Widget'), grace: '1h' })).toBe(UNKNOWN);
});

test('it takes nothing along', async () => {
  const rules = [
    { prefix: 'ci-', ...by('Widget') },
    { prefix: 'orders', kinds: ['widgets'], when: 'true' },
  ];
  const { steps } = await sweep({ objects: [of('orders'), orders], rules });
  expect(steps.map(({ object: { name }, takesAlong }) => [name, takesAlong])).toEqual([
    ['orders', undefined],
  ]);
});

test('the check before a write finds an owner that is back', async () => {
  const { steps, check } = await checkAfter({ objects: [of('orders')], rule: by('Widget') }, [
    of('orders'),
    orders,
  ]);
  expect(textOf(await check.cancellationOf(steps[0]))).toBe('kept: owner-alive');
});

const CERTIFICATE = 'cert-manager.io/certificate-name';
const annotation = (key) => `metadata.annotations['${key}']`;

test.each<any>([
  ['the Certificate of that name', 'Certificate', CERTIFICATE, {}, DELETED],
  ['another kind', 'Widget', CERTIFICATE, {}, 'keep: protected'],
  ['another Certificate', 'Certificate', 'other', { other: 'second' }, 'keep: protected'],
  [
    'that Certificate, beside another tool',
    'Certificate',
    CERTIFICATE,
    { tfstate: 'true' },
    'keep: protected',
  ],
  [
    'that Certificate, beside Helm',
    'Certificate',
    CERTIFICATE,
    { 'meta.helm.sh/release-name': 'shop' },
    'keep: protected',
  ],
])("cert-manager's protection, where the owner is %s", async (_, kind, key, more, is) => {
  const issued = secret('ci-1', { annotations: { [CERTIFICATE]: 'first', ...more } });
  expect(await outcomeOf('ci-1', [issued], { ...by(kind, annotation(key)), kinds: ['secrets'] })).toBe(is);
});
