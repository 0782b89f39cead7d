import { ApiError, Interrupted } from '../../../src/kube/errors';

export const refused = (status, reason = '') =>
  new ApiError(`${status}`, { status, reason, attempts: status === 429 || status >= 500 ? 3 : 1 });
export const lostAnswer = () => new ApiError('the connection broke', { attempts: 3 });

/**
 * Stands in for the client, to inject faults into writes. It calls a request's hooks as the client does. `answer` gets
 * `METHOD name`, and gives an error, the body of the answer, or nothing for a plain success.
 */
export function faultyClient(answer: (request: string, body: any) => any = () => undefined) {
  const [sent, bodies] = [[], []];
  const stop = new AbortController();
  const exchange = async ({ method, path, body, read }) => {
    const name = decodeURIComponent(path)
      .split(/[/=]/)
      .findLast((part) => part !== 'sweeper-mark')
      .replace(/\?.*/, '');
    sent.push(`${method} ${name}`);
    bodies.push(body);
    const given = await answer(`${method} ${name}`, body);
    if (given instanceof Error) throw given;
    const success =
      method === 'DELETE'
        ? { kind: 'Status', status: 'Success' }
        : { metadata: { uid: '', name, ...body?.metadata } };
    const reader = read({ headers: { date: new Date().toUTCString() } });
    reader.write(Buffer.from(JSON.stringify(given ?? success)));
    return reader.end();
  };
  const send = async (request) => {
    for (let [attempt, failure] = [1, undefined]; ; attempt++) {
      await request.beforeAttempt?.(failure);
      while (request.isStillChecked?.() === false) await request.beforeAttempt();
      try {
        return await exchange(request);
      } catch (error) {
        if (attempt >= (error.details?.attempts ?? 1)) throw error;
        failure = error;
      }
    }
  };
  const client: any = { send, signals: { stop: stop.signal } };
  return { client, sent, bodies, stop: () => stop.abort(new Interrupted('stopped')) };
}
