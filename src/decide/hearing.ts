import type { Rule } from '../config/rule';
import type { Sign, WrittenOff } from './life';
import type { Relations } from './relations';
import type { Item } from './snapshot';
import type { Reason } from './verdict';

/** One object before the guards, with all that they may ask. */
export interface Hearing {
  readonly item: Item;
  readonly rule: Rule;
  readonly action: Rule['action'];
  readonly now: number;
  readonly relations: Relations;
  /** Why it would go. An unfinished Job may have no such reason. */
  readonly ending: Reason | undefined;
  readonly lastSign: Sign;
  /** Why its rule's `when` keeps it. */
  readonly unmet: string | undefined;
  /** Whether this run deletes another object. A yes makes that delete a prerequisite of this verdict. */
  readonly goes: (other: Item) => boolean;
  readonly isWrittenOff: WrittenOff;
  /** The objects below which the garbage collector might reach something that must stay. */
  readonly aboveKept: ReadonlySet<Item>;
}
