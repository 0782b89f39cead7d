import type { Client } from '../kube/client';
import type { Notes } from '../text/notes';
import type { Access } from './access';
import type { Lookout } from './lookout';

/** What every write of a run works with. */
export interface Stage {
  client: Client;
  access: Access;
  lookout: Lookout;
  notes: Notes;
}
