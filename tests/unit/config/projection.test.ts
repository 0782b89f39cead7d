import { expect, test } from '@jest/globals';
import { compileCondition } from '../../../src/config/condition';
import { POD } from '../../../src/kube/kinds';
import { bodyOf } from '../../../src/read/body';
import { pod } from '../../harness/objects';

const sample = pod('ci-1', { ended: '2h', labels: { key: 'phase', 'a.io/b': 'c' } });
const WHOLE = [[]];

/** `reads` are the fields kept of each variable, with `*` for all of it. */
test.each([
  { when: 'now == now', reads: {} },
  { when: "object.status.phase == 'Succeeded'", reads: { object: ['status.phase'] } },
  {
    when: "object['metadata'].?labels[?'key'].orValue('') != ''",
    reads: { object: ['metadata.labels.key'] },
  },
  {
    when: 'has(object.status.phase) && !has(object.status.reason)',
    reads: { object: ['status.phase', 'status.reason'] },
  },
  { when: "'a.io/b' in object.metadata.labels", reads: { object: ['metadata.labels'] } },
  { when: 'size(object.status) == 2 && object.spec.size() == 3', reads: { object: ['status', 'spec'] } },
  {
    when: "object.status[object.metadata.labels.key] == 'Succeeded'",
    reads: { object: ['status', 'metadata.labels.key'] },
  },
  { when: "cel.bind(key, 'phase', object.status[key] == 'Succeeded')", reads: { object: ['status'] } },
  { when: "size('pods') == 4", reads: {} },
  { when: "object.spec.containers[0].name == 'main'", reads: { object: ['spec.containers'] } },
  { when: "object.spec.containers.all(each, each.name == 'main')", reads: { object: ['spec.containers'] } },
  { when: "object.exists(key, key == 'spec')", reads: { object: ['*'] } },
  { when: "{'k': [object]}.k[0].status.phase == 'Succeeded'", reads: { object: ['*'] } },
  { when: "(true ? object.status : object.spec).phase != ''", reads: { object: ['status', 'spec'] } },
  { when: "cel.bind(state, object.status, state.phase != '')", reads: { object: ['status'] } },
  { when: 'object.?spec.?missing.orValue(null) == null', reads: { object: ['spec.missing'] } },
  { when: 'size(owners) == 1 && pods.size() == 1', reads: { owners: [], pods: [] } },
  { when: 'owners.all(owner, true)', reads: { owners: [] } },
  { when: "owners.exists(owner, owner.kind == 'Pod')", reads: { owners: ['kind'] } },
  {
    when: 'pods.exists_one(each, owners.all(owner, owner.kind == each.kind && has(object.spec)))',
    reads: { pods: ['kind'], owners: ['kind'], object: ['spec'] },
  },
  { when: "pods[0].status.phase != '' && owners + owners != []", reads: { pods: ['*'], owners: ['*', '*'] } },
  { when: "pods.filter(each, each.kind == 'Pod')[0].status.phase != ''", reads: { pods: ['*'] } },
  { when: 'type(pods) == list', reads: { pods: ['*'] } },
  { when: 'owners.exists(object, has(object.spec))', reads: { owners: ['spec'] } },
  { when: 'owners.exists(pods, size(pods) == 5)', reads: { owners: ['*'], pods: ['*'] } },
  { when: "owners.exists(pods, pods.exists(key, key == 'spec'))", reads: { owners: ['*'], pods: ['*'] } },
])('$when holds on just the fields that it reads', ({ when, reads }) => {
  const condition = compileCondition(when);
  const evaluateOn = ({ object = [], owners = [], pods = [] }) =>
    condition.evaluate({
      object: bodyOf(POD, sample, object),
      owners: [bodyOf(POD, sample, owners)],
      pods: [bodyOf(POD, sample, pods)],
      now: new Date(),
    });
  const spelled = Object.entries(condition.reads).map(([variable, paths]) => [
    variable,
    paths.map((path) => path.join('.') || '*'),
  ]);

  expect(evaluateOn({ object: WHOLE, owners: WHOLE, pods: WHOLE })).toBe(true);
  expect(evaluateOn(condition.reads)).toBe(true);
  expect(Object.fromEntries(spelled)).toEqual(reads);
});
