import { resourceOf } from '../model/resources';
import { deletesCustomKind } from '../model/rule';
import type { Selection } from '../model/select';
import type { ObjectFacts } from '../model/snapshot';
import { addTo, getOrAdd } from '../util/index-by';

const NONE: readonly string[] = [];

/** The referable objects that a run could delete, by themselves or with an owner. They are read before their users. */
export class Candidates {
  /** Finds the runs of characters that are long enough to hold a candidate's name. None while there is no candidate. */
  wordPattern?: RegExp;
  #shortestName = Infinity;
  readonly #namespacesByName = new Map<string, readonly string[]>();
  readonly #lists = new Map<string, readonly string[]>();
  readonly #servicesByLabel = new Map<string, ObjectFacts[]>();
  readonly #texts = new Map<string, string>();

  /** They may tell which custom resource is above an owner that cannot be read. */
  readonly needsLabelValues: boolean;

  constructor(private readonly selection: Selection) {
    this.needsLabelValues = selection.rules.some(deletesCustomKind);
  }

  includes(object: ObjectFacts): boolean {
    const { kind, owners } = object;
    return resourceOf(kind).referable === true && this.selection.rulesOf(object).length + owners.length > 0;
  }

  /** The list of one namespace, which many names share. */
  only(namespace: string): readonly string[] {
    return getOrAdd(this.#lists, namespace, () => [namespace]);
  }

  add(object: ObjectFacts): void {
    const { namespace, name, selector } = object;
    if (!this.includes(object)) return;
    const own = this.only(namespace);
    const known = this.#namespacesByName.get(name);
    if (!known?.includes(namespace)) this.#namespacesByName.set(name, known?.concat(own) ?? own);
    if (name.length < this.#shortestName) {
      this.#shortestName = name.length;
      this.wordPattern = new RegExp(`[a-z0-9.-]{${name.length},}`, 'g');
    }
    const [label] = Object.entries(selector ?? {});
    if (label) addTo(this.#servicesByLabel, `${namespace} ${label.join('=')}`, object);
  }

  namespacesOf(name: string): readonly string[] {
    return this.#namespacesByName.get(name) ?? NONE;
  }

  has(namespace: string, name: string): boolean {
    return this.namespacesOf(name).includes(namespace);
  }

  servicesSelecting(namespace: string, labels: Partial<Record<string, string>> | undefined): ObjectFacts[] {
    if (this.#servicesByLabel.size === 0 || !labels) return [];
    return Object.entries(labels)
      .flatMap((label) => this.#servicesByLabel.get(`${namespace} ${label.join('=')}`) ?? [])
      .filter(({ selector = {} }) => Object.entries(selector).every(([key, value]) => labels[key] === value));
  }

  /** One copy of a text that thousands of objects have. */
  shared(text: string): string {
    return getOrAdd(this.#texts, text, () => text);
  }
}
