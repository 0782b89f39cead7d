import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createSecureContext } from 'node:tls';
import { etcdKeyOf, KINDS, pathOf } from './kinds';
import { eventually } from './processes';
import { movedToPresent, presentSeconds } from './time';
import { MissingProgramError } from './tools';

export const uniqueName = (stem) => `${stem}-${randomBytes(4).toString('hex')}`;
const encode = (value) => Buffer.from(value).toString('base64');

/** The test's own way into a control plane. `admin` may do anything, and `limited` what it is granted. */
export class TestCluster {
  readonly madeNamespaces = [];
  #agent;

  constructor(readonly address) {}

  /** Without a control plane, only `file` works, and a test that calls anything else is left out. */
  #requireServer() {
    if (!this.address.server) throw new MissingProgramError('kube-apiserver', 'none is running');
  }

  get certificateFile() {
    this.#requireServer();
    return join(this.address.folder, 'apiserver.crt');
  }

  /** Keeps its connections, since a handshake costs more than most requests. It closes idle ones before the server does. */
  get agent() {
    this.#agent ??= new https.Agent({
      keepAlive: true,
      timeout: 30_000,
      secureContext: createSecureContext({ ca: readFileSync(this.certificateFile) }),
    });
    return this.#agent;
  }

  /** Sends a request and gives the answer as a stream, as a watch needs it. */
  async open(method, path, body?, token = this.address.tokens.admin) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const payload = body ? movedToPresent(JSON.stringify(body)) : '';
    const headers = {
      Authorization: `Bearer ${token}`,
      'Content-Type': type,
      'Content-Length': Buffer.byteLength(payload),
    };
    const request = https.request(this.address.server + path, {
      method,
      headers,
      agent: this.agent,
    });
    const [response] = await once(request.end(payload), 'response');
    return response;
  }

  async request(method, path, body?, token?) {
    const response = await this.open(method, path, body, token);
    const answer = await text(response);
    return { status: response.statusCode, body: answer.startsWith('{') ? JSON.parse(answer) : answer };
  }

  /** A request that must succeed. */
  async call(method, path, body?) {
    const answer = await this.request(method, path, body);
    if (answer.status >= 300)
      throw new Error(`${method} ${path}: ${answer.status} ${answer.body.message ?? answer.body}`);
    return answer.body;
  }

  /** Through the API, with its validation and admission. The object is new, whatever its metadata says. */
  create(object, namespace = object.metadata.namespace) {
    const metadata = { ...object.metadata, uid: undefined, creationTimestamp: undefined };
    return this.call('POST', pathOf(object.kind, namespace), {
      apiVersion: KINDS[object.kind].apiVersion,
      ...object,
      metadata,
    });
  }

  async #writeToEtcd(operations) {
    this.#requireServer();
    const request = http.request(`${this.address.etcd}/v3/kv/txn`, { method: 'POST' });
    const [response] = await once(request.end(JSON.stringify({ success: operations })), 'response');
    const answer = await text(response);
    if (response.statusCode !== 200) throw new Error(`etcd refused the request: ${answer}`);
  }

  /** Straight into etcd, which is the only way to give an object a past. Its ages count back from `present`. */
  async store(objects, namespace?, present = presentSeconds()) {
    // etcd takes 2 MiB in one request.
    const atOnce = JSON.stringify(objects[0] ?? {}).length > 20_000 ? 1 : 50;
    for (let first = 0; first < objects.length; first += atOnce) {
      const puts = objects.slice(first, first + atOnce).map((given) => {
        const object = KINDS[given.kind].namespaced
          ? { ...given, metadata: { namespace, ...given.metadata } }
          : given;
        // Lets a test hold an integer that JavaScript would round, as "123n".
        const json = JSON.stringify(object).replace(/"(\d{16,})n"/g, '$1');
        return {
          request_put: { key: encode(etcdKeyOf(object)), value: encode(movedToPresent(json, present)) },
        };
      });
      await this.#writeToEtcd(puts);
    }
  }

  /** Makes a namespace with these objects in it, and gives its name. */
  async namespace(objects = [], { name = uniqueName('test'), labels = undefined } = {}) {
    await this.create({ kind: 'Namespace', metadata: { name, labels } });
    this.madeNamespaces.push(name);
    await this.store(objects, name);
    return name;
  }

  /** Removes the objects of a namespace at once, whatever their finalizers. */
  async empty(namespace) {
    const namespacedKinds = Object.keys(KINDS).filter((kind) => KINDS[kind].namespaced);
    const deletes = namespacedKinds.map((kind) => {
      const folder = etcdKeyOf({ kind, metadata: { namespace } });
      // `0` is the character after `/`.
      return { request_delete_range: { key: encode(`${folder}/`), range_end: encode(`${folder}0`) } };
    });
    await this.#writeToEtcd(deletes);
  }

  /** The object, or undefined. */
  async get(kind, namespace, name) {
    const { status, body } = await this.request('GET', pathOf(kind, namespace, name));
    if (status !== 200 && status !== 404) throw new Error(`Cannot get ${kind}/${name}: ${status}`);
    return status === 200 ? body : undefined;
  }

  async list(kind, namespace?) {
    return (await this.call('GET', pathOf(kind, namespace))).items;
  }

  /** Which of these objects are gone or being deleted, as sorted `Kind/name`. */
  async deletedOf(objects, namespace) {
    const standing = new Set();
    for (const kind of new Set(objects.map((object) => object.kind))) {
      for (const { metadata } of await this.list(kind, namespace))
        if (!metadata.deletionTimestamp) standing.add(`${kind}/${metadata.name}`);
    }
    const labels = objects
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ kind, metadata }) => `${kind}/${metadata.name}`);
    return labels.filter((label) => !standing.has(label)).sort();
  }

  /** Gives a user `{ 'list,delete': 'secrets,jobs.batch' }` in a namespace, or with none everywhere. */
  async grant(namespace, grants, user = 'limited') {
    const rules = Object.entries<string>(grants).flatMap(([verbs, names]) =>
      names.split(',').map((name) => {
        const [resource, ...group] = name.split('.');
        return { verbs: verbs.split(','), resources: [resource], apiGroups: [group.join('.')] };
      }),
    );
    await this.bind(
      { kind: namespace ? 'Role' : 'ClusterRole', metadata: { name: uniqueName('grant'), namespace }, rules },
      user,
    );
  }

  /** Creates a Role or ClusterRole, binds it, and waits until it is in force. */
  async bind(role, user = 'limited') {
    const { kind, metadata, rules } = role;
    await this.create(role);
    await this.create({
      kind: `${kind}Binding`,
      metadata,
      roleRef: { kind, name: metadata.name },
      subjects: [{ kind: 'User', name: user }],
    });
    const [{ verbs, apiGroups, resources }] = rules;
    const resourceAttributes = {
      namespace: metadata.namespace,
      verb: verbs[0],
      group: apiGroups[0],
      resource: resources[0],
    };
    const review = () =>
      this.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
        spec: { user, resourceAttributes },
      });
    await eventually('the role to take effect', async () => (await review()).status.allowed);
  }

  /** Writes a file that is removed with the control plane, and gives its path. Anything but text is written as JSON. */
  file(content, name = uniqueName('file')) {
    const path = join(this.address.folder, name);
    if (Buffer.isBuffer(content)) writeFileSync(path, content);
    else writeFileSync(path, movedToPresent(typeof content === 'string' ? content : JSON.stringify(content)));
    return path;
  }

  /** Writes a kubeconfig, and gives its path. */
  kubeconfig({
    namespace = undefined,
    cluster = {},
    user = { token: this.address.tokens.admin } as object,
    name = 'test',
  } = {}) {
    return this.file({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      clusters: [
        {
          name,
          cluster: { server: this.address.server, 'certificate-authority': this.certificateFile, ...cluster },
        },
      ],
      users: [{ name, user }],
    });
  }

  async installCustomKinds() {
    const kinds = Object.entries(KINDS).filter(([, { custom }]) => custom);
    for (const [kind, { apiVersion, plural, namespaced }] of kinds) {
      const [group, version] = apiVersion.split('/');
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      const versions = [{ name: version, served: true, storage: true, schema }];
      const spec = { group, names: { kind, plural }, scope: namespaced ? 'Namespaced' : 'Cluster', versions };
      // The API server requires this annotation for a group that ends in k8s.io.
      const annotations = { 'api-approved.kubernetes.io': 'unapproved, only for tests' };
      const metadata = { name: `${plural}.${group}`, annotations };
      await this.create({ kind: 'CustomResourceDefinition', metadata, spec });
    }
    for (const [kind] of kinds)
      await eventually(kind, async () => (await this.request('GET', pathOf(kind))).status === 200);
  }
}

let shared: TestCluster;

/** The control plane that the tests share. No test may add a kind to it, since some need to know every kind. */
export function sharedCluster() {
  shared ??= new TestCluster(JSON.parse(process.env.TEST_CONTROL_PLANE));
  return shared;
}
