// The limit for any client: sweeper's lists and deletes, written straight to 16 TLS sockets, with no guards.
import { readFileSync } from 'node:fs';
import { connect } from 'node:tls';

const [server, certificate, token, namespace, work] = process.argv.slice(2);
const { hostname, port } = new URL(server);
const as = (form) => `application/json;as=${form};g=meta.k8s.io;v=v1`;

/** One request at a time on one socket. It gives the answer's text, with its headers. */
function open() {
  const socket = connect({ host: hostname, port, ca: readFileSync(certificate) }).setEncoding('latin1');
  let [chunks, answered] = [[], undefined];
  socket.on('data', (chunk) => {
    chunks.push(chunk);
    const end = chunks.slice(-2).join('');
    if (end.endsWith('0\r\n\r\n') || (end.endsWith('}\n') && /content-length/i.test(chunks[0])))
      answered(chunks.join(''));
  });
  return (request, accept, body = '') =>
    new Promise((resolve) => {
      [chunks, answered] = [[], resolve];
      const headers = `Host: ${hostname}\r\nAuthorization: Bearer ${token}\r\nAccept: ${accept}\r\nContent-Type: application/json`;
      socket.write(`${request} HTTP/1.1\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
    });
}

const connections = Array.from({ length: 16 }, open);
async function list(path, accept = 'application/json') {
  const found = [];
  for (let next = '', limit = 500; next !== undefined;) {
    const answer = await connections[0](
      `GET ${path}?limit=${limit}&continue=${encodeURIComponent(next)}`,
      accept,
    );
    const page = JSON.parse(answer.slice(answer.indexOf('\r\n\r\n') + 2).replace(/\r\n[0-9a-f]*\r\n/g, ''));
    for (const { metadata } of page.items ?? page.rows.map(({ object }) => object))
      found.push({ path, ...metadata });
    next = page.metadata.continue;
    if (answer.length < limit * 2048) limit = Math.min(limit * 2, 5000);
  }
  return found;
}

const core = `/api/v1/namespaces/${namespace}`;
const lists = [await list(`${core}/secrets`, as('Table'))];
if (work === 'jobs') {
  lists.push(await list(`${core}/persistentvolumeclaims`));
  lists.unshift(await list(`/apis/batch/v1/namespaces/${namespace}/jobs`));
  await list(`${core}/pods`);
}
const pending = lists.flat().values();
await Promise.all(
  connections.map(async (send) => {
    for (const { path, name, uid, resourceVersion } of pending) {
      const options = {
        apiVersion: 'v1',
        kind: 'DeleteOptions',
        propagationPolicy: 'Background',
        preconditions: { uid, resourceVersion },
      };
      await send(`DELETE ${path}/${name}`, as('PartialObjectMetadata'), JSON.stringify(options));
    }
  }),
);
process.exit();
