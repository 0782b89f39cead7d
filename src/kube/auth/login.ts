import { type Credentials, loadCredentials } from './credentials';
import type { Target } from './target';

/** The credentials in use. They are loaded once, and again only when they expire or are refused. */
export class Login {
  #loading?: Promise<Credentials>;
  #loaded?: Credentials;
  /** False until the server accepts renewed credentials, so that an invalid login does not run its plugin in a loop. */
  #mayRenew = true;

  constructor(
    private readonly target: Target,
    private readonly signal: AbortSignal,
    private readonly maxSockets: number,
  ) {}

  current(): Promise<Credentials> {
    if (this.#loaded && this.#loaded.expiresAt <= Date.now()) this.#forget();
    this.#loading ??= this.#load();
    return this.#loading;
  }

  async #load(): Promise<Credentials> {
    this.#loaded = await loadCredentials(this.target, this.signal, this.maxSockets);
    return this.#loaded;
  }

  accepted(credentials: Credentials): void {
    if (credentials === this.#loaded) this.#mayRenew = true;
  }

  /** Records a 401, and returns whether there are other credentials to try. */
  refused(credentials: Credentials): boolean {
    if (credentials !== this.#loaded) return true;
    if (!this.#mayRenew) return false;
    this.#mayRenew = false;
    this.#forget();
    return true;
  }

  #forget(): void {
    this.#loading = undefined;
    this.#loaded = undefined;
  }
}
