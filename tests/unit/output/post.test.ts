import http from 'node:http';
import { expect, test } from '@jest/globals';
import { post } from '../../../src/output/post';
import { listen } from '../../harness/processes';

const PATH = '/services/T01/Zk8qLm42XwPa?sig=p%40ss';

async function problemWith(answer, timeoutMs = 30_000) {
  const server = http.createServer(answer);
  const url = new URL(`http://bot:opensesame@127.0.0.1:${await listen(server)}${PATH}`);
  return post(url, 'text/plain', 'é', timeoutMs).finally(() => server.close().closeAllConnections());
}

test.each([
  { name: 'a plain reason', body: 'no_service\n', says: 'no_service' },
  { name: 'JSON', body: '{"error":\n  "unknown key"}', says: '{"error": "unknown key"}' },
  { name: 'a control character', body: 'a\u001b[2Jb', says: 'a\\u001b[2Jb' },
  { name: 'a long text', body: '🧹'.repeat(100_000), says: `${'🧹'.repeat(99)}…` },
  { name: 'the path', body: `<pre>Cannot POST ${PATH}</pre>`, says: '<pre>Cannot POST …</pre>' },
  { name: 'the encoded path', body: `no ${encodeURIComponent(PATH)}`, says: 'no …' },
  { name: 'the token in another case', body: 'bad zk8qlm42xwpa', says: 'bad …' },
  { name: 'the beginning of the token', body: 'bad Zk8q...', says: 'bad …' },
  { name: 'a decoded parameter', body: 'bad p@ss', says: 'bad …' },
  { name: 'the password', body: `xopensesame ${btoa('bot:opensesame')}`, says: '… …' },
  { name: 'the host', body: 'not on 127.0.0.1', says: 'not on …' },
])('a refusal with $name is quoted safely', async ({ body, says }) => {
  expect(await problemWith((_, response) => response.writeHead(400).end(body))).toBe(`HTTP 400: "${says}"`);
});

test('an answer that accepts the post is no problem', async () => {
  expect(await problemWith((_, response) => response.end('ok'))).toBeUndefined();
});

test('an answer that keeps arriving is given up', async () => {
  const problem = await problemWith((_, response) => {
    const timer = setInterval(() => response.write('.'), 100);
    response.on('close', () => clearInterval(timer));
  }, 500);
  expect(problem).toBe('no answer within 0.5 s');
});
