import { apiVersionOf, BUILT_IN_KINDS, type Kind, SECRET } from './kinds';
import { isRecord } from './objects';

/** Stands for an entry that is part of the answer and no object. */
export const NO_OBJECT = Symbol('no object');

/** One of the shapes in which a list can be asked for. */
interface ListForm {
  /** It has no fallback to plain JSON, so a server that cannot leave the data out must refuse. */
  accept?: string;
  /** Undefined if the entry is not what was asked for. */
  objectOf(entry: unknown): unknown;
  /** Undefined if the answer is not what was asked for. */
  entriesOf(envelope: Record<string, unknown>): unknown;
}

const METADATA_LIST: ListForm = {
  accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1',
  objectOf: (entry) => entry,
  entriesOf: ({ kind, items }) => (kind === 'PartialObjectMetadataList' ? items : undefined),
};

function wholeList(kind: Kind): ListForm {
  // The list of a custom resource can have any kind.
  const isNamedRight = (name: unknown): boolean =>
    BUILT_IN_KINDS.includes(kind) ? name === `${kind.name}List` : typeof name === 'string';
  return {
    objectOf: (entry) => (isRecord(entry) && (entry.kind ?? kind.name) === kind.name ? entry : undefined),
    entriesOf: (envelope) =>
      envelope.apiVersion === apiVersionOf(kind) && isNamedRight(envelope.kind) ? envelope.items : undefined,
  };
}

/**
 * The table that `kubectl get secrets` prints has each Secret's metadata and type, and none of its data.
 * A metadata list lacks the type, and a list for each type makes the server scan every Secret in one request.
 */
function secretTable(): ListForm {
  const columns: unknown[] = [];
  return {
    accept: 'application/json;as=Table;g=meta.k8s.io;v=v1',
    objectOf(entry) {
      if (!isRecord(entry)) return undefined;
      if (!Array.isArray(entry.cells)) {
        columns.push(entry.name);
        return NO_OBJECT;
      }
      const type: unknown = entry.cells[columns.indexOf('Type')];
      return isRecord(entry.object) && typeof type === 'string'
        ? { metadata: entry.object.metadata, type }
        : undefined;
    },
    entriesOf: ({ kind, rows }) => (kind === 'Table' && columns.includes('Type') ? rows : undefined),
  };
}

export interface FormOptions {
  kind: Kind;
  metadataOnly?: boolean;
  /** Only backups set this. Without it, only the metadata and the type of a Secret are read. */
  withSecretData?: boolean;
}

/** A form remembers the columns of a table, so each page needs its own. */
export function listFormOf({ kind, metadataOnly, withSecretData }: FormOptions): ListForm {
  if (kind.id === SECRET.id && !withSecretData) return secretTable();
  return metadataOnly ? METADATA_LIST : wholeList(kind);
}
