import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Listens on a free loopback port, and gives the port. */
export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  // A test that ends early does not close its server, which must not keep jest from exiting.
  server.unref();
  return server.address().port;
}

/** A port that nothing listens on. */
export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

/** Polls until `check` gives something, and returns that. */
export async function eventually(what, check, seconds = 120) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const found = await check();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Waited ${seconds} s in vain for ${what}`);
    await sleep(50);
  }
}

/** Starts a program. `output` grows as it writes, and `ended` adds its exit code. */
export function start(command, args, { input, ...options }: Record<string, any> = {}) {
  const child = spawn(command, args, options);
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output))
    child[name]?.setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin?.on('error', () => undefined).end(input);
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
  return { child, output, ended };
}

/** Runs a program that must succeed, and gives its stdout. */
export async function mustRun(command, args, options = {}) {
  const { code, stdout, stderr } = await start(command, args, options).ended;
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${code}:\n${stderr}${stdout}`);
  return stdout;
}
