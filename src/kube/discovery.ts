import type { V1APIGroup, V1APIResource } from '@kubernetes/client-node';
import { getOrAdd } from '../util/index-by';
import type { Client } from './client';
import { affectsAllRequests, ApiError } from './errors';
import {
  BUILT_IN_KINDS,
  distinctKinds,
  findBuiltIn,
  findSpelled,
  fitsQualifier,
  type GroupKind,
  isCustom,
  isSameKind,
  isSpelled,
  type Kind,
  splitSpelling,
  withId,
} from './kinds';
import { apiPath, expecting } from './requests';

type Api = Pick<Kind, 'group' | 'version'>;

const CORE: Api = { group: '', version: 'v1' };

function versionsOf({ name, versions, preferredVersion }: V1APIGroup): Api[] {
  const preferredFirst = new Set([preferredVersion ?? [], versions].flat().map(({ version }) => version));
  return [...preferredFirst].map((version) => ({ group: name, version }));
}

function toKind(api: Api, { name, kind, namespaced, singularName, shortNames = [] }: V1APIResource): Kind {
  const aliases = singularName ? [singularName, ...shortNames] : shortNames;
  const served = withId({ ...api, name: kind, plural: name, namespaced, aliases });
  return findBuiltIn(served) ?? served;
}

/** Finds kinds. It asks only the APIs that could serve them, so that an unrelated broken API does no harm. */
export class Discovery {
  #apis?: Promise<Api[]>;
  readonly #kindsByPath = new Map<string, Promise<Kind[]>>();
  readonly #notStored = new Set<Kind>();

  constructor(private readonly client: Client) {}

  /** The kinds that a spelling may mean, one for each group. None means that the cluster serves none. */
  async bySpelling(spelling: string): Promise<Kind[]> {
    const { qualifier } = splitSpelling(spelling);
    const inCore = fitsQualifier(CORE, qualifier);
    const certain =
      findSpelled(BUILT_IN_KINDS, spelling) ?? (inCore && findSpelled(await this.#kindsOf(CORE), spelling));
    if (certain) return [certain];
    const fitting = (await this.#servedApis()).filter((api) => fitsQualifier(api, qualifier));
    const exact = fitting.filter(({ group }) => group === qualifier);
    return this.#search(
      exact.length > 0 ? exact : fitting,
      (kind) => isSpelled(kind, spelling),
      qualifier === '',
    );
  }

  /** The kind at a version that is served, which need not be the one that a reference names. */
  async byGroupKind(wanted: GroupKind): Promise<Kind | undefined> {
    const builtIn = findBuiltIn(wanted);
    if (builtIn) return builtIn;
    const apis = wanted.group
      ? (await this.#servedApis()).filter(({ group }) => group === wanted.group)
      : [CORE];
    return (await this.#search(apis, (kind) => isSameKind(kind, wanted), false))[0];
  }

  /** Every custom kind that stores objects, at its preferred version, and why some groups did not answer. */
  async customKinds(): Promise<{ kinds: Kind[]; failedGroups: Map<string, string> }> {
    const failedGroups = new Map<string, string>();
    const lists = await Promise.all(
      (await this.#servedApis()).filter(isCustom).map((api) =>
        this.#kindsOf(api, true).catch((error: unknown) => {
          if (!(error instanceof ApiError) || affectsAllRequests(error)) throw error;
          failedGroups.set(api.group, error.message);
          return [];
        }),
      ),
    );
    return { kinds: distinctKinds(lists.flat().filter((kind) => !this.#notStored.has(kind))), failedGroups };
  }

  async #search(apis: Api[], matches: (kind: Kind) => boolean, bestEffort: boolean): Promise<Kind[]> {
    const answers = await Promise.allSettled(apis.map((api) => this.#kindsOf(api, bestEffort)));
    const found = answers.flatMap((answer) =>
      answer.status === 'fulfilled' ? answer.value.filter(matches) : [],
    );
    const failure = answers.find((answer) => answer.status === 'rejected');
    // The kind may be in the API that did not answer.
    if (found.length === 0 && failure) throw failure.reason;
    return found.filter((kind, index) => index === found.findIndex(({ group }) => group === kind.group));
  }

  #servedApis(): Promise<Api[]> {
    this.#apis ??= this.client.send({
      method: 'GET',
      path: '/apis',
      read: expecting('a list of API groups', ({ kind, groups }) =>
        kind === 'APIGroupList' && Array.isArray(groups)
          ? (groups as V1APIGroup[]).flatMap(versionsOf)
          : undefined,
      ),
    });
    return this.#apis;
  }

  #kindsOf(api: Api, bestEffort = false): Promise<Kind[]> {
    const path = apiPath(api);
    return getOrAdd(this.#kindsByPath, path, () => this.#fetchKinds(api, path, bestEffort));
  }

  async #fetchKinds(api: Api, path: string, bestEffort: boolean): Promise<Kind[]> {
    try {
      const resources = await this.client.send({
        method: 'GET',
        path,
        bestEffort,
        read: expecting('a list of API resources', (answer) =>
          answer.kind === 'APIResourceList' ? ((answer.resources ?? []) as V1APIResource[]) : undefined,
        ),
      });
      return resources
        .filter(({ name }) => !name.includes('/'))
        .map((resource) => {
          const kind = toKind(api, resource);
          const verbs = (resource.verbs as string[] | null | undefined) ?? [];
          // The garbage collector makes the same test. OpenShift and OLM have kinds that can only be listed.
          if (!verbs.includes('list') || !verbs.includes('watch')) this.#notStored.add(kind);
          return kind;
        });
    } catch (error) {
      if (!(error instanceof ApiError) || affectsAllRequests(error)) throw error;
      throw new ApiError(`discovery of ${path} failed: ${error.message}`);
    }
  }
}
