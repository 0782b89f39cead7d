import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { listen } from './processes';

/** What to do with the requests whose `METHOD /path?query` fits `match`. */
export interface Fault {
  match: RegExp;
  /** Only to the first so many, after letting `after` pass. */
  times?: number;
  after?: number;
  /** Awaited before the request goes on. */
  first?: (request: string) => unknown;
  delayMs?: number;
  hang?: boolean;
  /** Answers in the server's place, with a Status or with `body`. */
  status?: number;
  reason?: string;
  body?: string;
  /** A header that is undefined is left out. */
  headers?: Record<string, string>;
  /** Lets the server act, and then drops half or all of its answer. */
  cut?: 'half' | 'all';
}

/** Stands before a real API server, records the traffic and injects faults. `basePath` is stripped from each URL. */
export async function startFaultProxy(cluster, faults: Fault[] = [], { basePath = '' } = {}) {
  const cert = readFileSync(cluster.certificateFile);
  const seen = new Map(faults.map((fault) => [fault, 0]));
  const traffic = [];

  const faultFor = (request): Partial<Fault> => {
    const matching = faults.filter(({ match }) => match.test(request));
    for (const fault of matching) seen.set(fault, seen.get(fault) + 1);
    const due = matching.filter((fault) => {
      const turn = seen.get(fault) - (fault.after ?? 0);
      return turn > 0 && turn <= (fault.times ?? Infinity);
    });
    return Object.assign({}, ...due);
  };
  const forward = async ({ method, url, headers }, body) => {
    const request = https.request(cluster.address.server + url.slice(basePath.length), {
      method,
      agent: cluster.agent,
      headers: { ...headers, host: '127.0.0.1' },
    });
    const [response] = await once(request.end(body), 'response');
    const { warning, 'content-encoding': encoding } = response.headers;
    const passedOn = { Warning: warning, 'Content-Encoding': encoding };
    return { status: response.statusCode, answer: await buffer(response), passedOn };
  };
  const inject = ({ status, reason, body }: Partial<Fault>) => {
    const failure = {
      kind: 'Status',
      apiVersion: 'v1',
      status: 'Failure',
      code: status,
      reason,
      message: 'injected fault',
    };
    return { status, answer: Buffer.from(body ?? JSON.stringify(failure)), passedOn: {} };
  };
  const serve = async (incoming, outgoing) => {
    const [request, body] = [`${incoming.method} ${incoming.url}`, await buffer(incoming)];
    const exchange = {
      request,
      headers: incoming.headers,
      body: body.toString(),
      /** As plain text, also if it was compressed. */
      answer: '',
      compressed: false,
      at: Date.now(),
      connection: incoming.socket.remotePort,
    };
    traffic.push(exchange);
    const fault = faultFor(request);
    await fault.first?.(request);
    if (fault.delayMs) await sleep(fault.delayMs);
    if (fault.hang) return;
    const { status, answer, passedOn } = fault.status ? inject(fault) : await forward(incoming, body);
    exchange.compressed = passedOn['Content-Encoding'] === 'gzip';
    exchange.answer = (exchange.compressed ? gunzipSync(answer) : answer).toString();
    if (fault.cut === 'all') return void outgoing.destroy();
    const headers = {
      'Content-Type': 'application/json',
      'Content-Length': answer.length,
      Date: new Date().toUTCString(),
      ...passedOn,
      ...fault.headers,
    };
    outgoing.sendDate = false;
    outgoing.writeHead(status, JSON.parse(JSON.stringify(headers)));
    if (fault.cut) outgoing.write(answer.subarray(0, answer.length / 2), () => outgoing.destroy());
    else outgoing.end(answer);
  };

  const key = readFileSync(join(cluster.address.folder, 'apiserver.key'));
  const server = https.createServer({ cert, key, keepAliveTimeout: 60_000 }, (incoming, outgoing) => {
    serve(incoming, outgoing).catch(() => outgoing.destroy());
  });
  const url = `https://127.0.0.1:${await listen(server)}${basePath}`;
  return {
    url,
    traffic,
    /** The requests so far that fit a pattern. */
    requests: (pattern) => traffic.map(({ request }) => request).filter((request) => pattern.test(request)),
    /** The faults that no request met, which would make a test prove nothing. */
    unmet: () =>
      faults.filter((fault) => seen.get(fault) <= (fault.after ?? 0)).map(({ match }) => String(match)),
    close() {
      server.close().closeAllConnections();
    },
  };
}
