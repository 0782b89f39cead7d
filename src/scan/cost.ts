import { type ApiObject, valueAt } from '../kube/objects';
import { amountOf } from '../read/facts';

/** The storage of bound claims, and what active pods request. */
export interface Cost {
  storageBytes: number;
  cpuMillicores: number;
  memoryBytes: number;
}

const GIB = 2 ** 30;
const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];

export function noCost(): Cost {
  return { storageBytes: 0, cpuMillicores: 0, memoryBytes: 0 };
}

export function addCost(total: Cost, cost: Cost): void {
  total.storageBytes += cost.storageBytes;
  total.cpuMillicores += cost.cpuMillicores;
  total.memoryBytes += cost.memoryBytes;
}

/** Only for ordering: 1 CPU counts as much as 8 GiB of memory, 256 GiB of storage or 256 objects. */
export function weightOf({ storageBytes, cpuMillicores, memoryBytes }: Cost, objects: number): number {
  return objects + (storageBytes + memoryBytes * 32) / GIB + cpuMillicores * 0.256;
}

/** As the scheduler counts: init containers run one at a time, beside the sidecars that started before them. */
function requestOf({ spec }: ApiObject, resource: string): number {
  const requestIn = (part: unknown): number => amountOf(valueAt(part, ['resources', 'requests', resource]));
  let running = 0;
  let peak = 0;
  for (const container of spec?.initContainers ?? []) {
    peak = Math.max(peak, running + requestIn(container));
    if (valueAt(container, ['restartPolicy']) === 'Always') running += requestIn(container);
  }
  for (const container of spec?.containers ?? []) running += requestIn(container);
  return (requestIn(spec) || Math.max(running, peak)) + amountOf(valueAt(spec, ['overhead', resource]));
}

export function podCostOf(pod: ApiObject): Cost {
  return {
    storageBytes: 0,
    cpuMillicores: Math.round(requestOf(pod, 'cpu') * 1000),
    memoryBytes: Math.round(requestOf(pod, 'memory')),
  };
}

/** `512 MiB`, `3.6 TiB`. */
export function bytesText(bytes: number): string {
  const power = Math.max(
    BYTE_UNITS.findLastIndex((_, index) => bytes >= 1024 ** index),
    0,
  );
  const size = bytes / 1024 ** power;
  return `${Number(size.toFixed(size < 10 ? 1 : 0))} ${BYTE_UNITS[power] ?? ''}`;
}

/** `0.25 CPU`, `12 CPU`. */
export function cpuText(millicores: number): string {
  return `${Number((millicores / 1000).toFixed(millicores < 1000 ? 3 : 1))} CPU`;
}

/** `3 TiB`, or `8 CPU, 32 GiB RAM`. Empty if there is no cost. */
export function costText({ storageBytes, cpuMillicores, memoryBytes }: Cost): string {
  return [
    storageBytes && bytesText(storageBytes),
    cpuMillicores && cpuText(cpuMillicores),
    memoryBytes && `${bytesText(memoryBytes)} RAM`,
  ]
    .filter(Boolean)
    .join(', ');
}
