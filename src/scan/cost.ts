import { type ApiObject, valueAt } from '../kube/objects';
import { amountOf } from '../read/facts';
import { countOf } from '../util/text';

const KEYS = ['storageBytes', 'releasedBytes', 'cpuMillicores', 'memoryBytes', 'gpus'] as const;

/** The storage of bound claims and of released volumes, and what active pods request. */
export type Cost = Record<(typeof KEYS)[number], number>;

/** The names that the device plugins of NVIDIA, AMD and Intel give. A slice of a GPU counts as one. */
const GPU = /\/gpu(\.shared)?$|^nvidia\.com\/mig-|^gpu\.intel\.com\/(i915|xe)$/;
const GIB = 2 ** 30;
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];

export function noCost(): Cost {
  return { storageBytes: 0, releasedBytes: 0, cpuMillicores: 0, memoryBytes: 0, gpus: 0 };
}

export function addCost(total: Cost, cost: Partial<Cost>): void {
  for (const key of KEYS) total[key] += cost[key] ?? 0;
}

export function costOf(parts: readonly Cost[]): Cost {
  const total = noCost();
  for (const part of parts) addCost(total, part);
  return total;
}

/** Only for ordering: 1 CPU counts as much as 8 GiB of memory, 256 GiB of storage, 256 objects or 1/32 of a GPU. */
export function weightOf(cost: Cost, objects: number): number {
  const { storageBytes, releasedBytes, cpuMillicores, memoryBytes, gpus } = cost;
  return (
    objects +
    (storageBytes + releasedBytes + memoryBytes * 32) / GIB +
    (cpuMillicores / 1000 + gpus * 32) * 256
  );
}

/** As the scheduler counts: init containers run one at a time, beside the sidecars that started before them. */
function requestOf({ spec }: ApiObject, resource: string): number {
  // A limit with no request is also the request.
  const requestIn = (part: unknown): number =>
    amountOf(
      valueAt(part, ['resources', 'requests', resource]) ?? valueAt(part, ['resources', 'limits', resource]),
    );
  let running = 0;
  let peak = 0;
  for (const container of spec?.initContainers ?? []) {
    peak = Math.max(peak, running + requestIn(container));
    if (valueAt(container, ['restartPolicy']) === 'Always') running += requestIn(container);
  }
  for (const container of spec?.containers ?? []) running += requestIn(container);
  return (
    (amountOf(valueAt(spec, ['resources', 'requests', resource])) || Math.max(running, peak)) +
    amountOf(valueAt(spec, ['overhead', resource]))
  );
}

function gpusOf(pod: ApiObject): number {
  const names = [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])].flatMap((container) =>
    ['requests', 'limits'].flatMap((key) => Object.keys(valueAt(container, ['resources', key]) ?? {})),
  );
  return [...new Set(names)].reduce((sum, name) => sum + (GPU.test(name) ? requestOf(pod, name) : 0), 0);
}

export function podCostOf(pod: ApiObject): Partial<Cost> {
  return {
    cpuMillicores: Math.round(requestOf(pod, 'cpu') * 1000),
    memoryBytes: Math.round(requestOf(pod, 'memory')),
    gpus: gpusOf(pod),
  };
}

/** `512 MiB`, `3.6 TiB`. */
function bytesText(bytes: number): string {
  const power = Math.max(
    BYTE_UNITS.findLastIndex((_, index) => bytes >= 1024 ** index),
    0,
  );
  const size = bytes / 1024 ** power;
  return `${Number(size.toFixed(size < 10 ? 1 : 0))} ${BYTE_UNITS[power] ?? ''}`;
}

/** `3 TiB`, or `4 GPUs, 0.25 CPU, 32 GiB RAM`. Empty if there is no cost. */
export function costText({ storageBytes, releasedBytes, cpuMillicores, memoryBytes, gpus }: Cost): string {
  return [
    storageBytes + releasedBytes && bytesText(storageBytes + releasedBytes),
    gpus && countOf(gpus, 'GPU'),
    cpuMillicores && `${Number((cpuMillicores / 1000).toFixed(cpuMillicores < 1000 ? 3 : 1))} CPU`,
    memoryBytes && `${bytesText(memoryBytes)} RAM`,
  ]
    .filter(Boolean)
    .join(', ');
}
