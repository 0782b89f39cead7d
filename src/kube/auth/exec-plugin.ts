import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { FatalApiError } from '../errors';
import { codeOf } from '../../util/problems';
import { tryParseJson } from '../json';
import type { ExecEntry } from './kubeconfig-schema';
import { isRecord } from '../objects';

/** The `status` of an ExecCredential. */
export interface PluginCredential {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

const STDERR_WAIT_MS = 200;

function pluginFailure({ command = '' }: ExecEntry, problem: string): FatalApiError {
  return new FatalApiError(`the kubeconfig's exec plugin "${command}" ${problem}`);
}

function credentialIn(output: string, exec: ExecEntry): PluginCredential {
  const answer = tryParseJson(output);
  const status = isRecord(answer) && isRecord(answer.status) ? answer.status : {};
  const credential: PluginCredential = Object.fromEntries(
    Object.entries(status).filter(([, value]) => typeof value === 'string' && value !== ''),
  );
  const fix = 'check its arguments in the kubeconfig';
  if (!credential.clientCertificateData !== !credential.clientKeyData) {
    throw pluginFailure(exec, `printed only one of a certificate and its key: ${fix}`);
  }
  if (!credential.token && !credential.clientCertificateData) {
    throw pluginFailure(exec, `printed no credential: ${fix}`);
  }
  return credential;
}

function isInteractive(exec: ExecEntry): boolean {
  if (exec.interactiveMode === 'Always' && !isatty(0))
    throw pluginFailure(
      exec,
      'needs a terminal (interactiveMode: Always): run sweeper in one, or change the mode',
    );
  return exec.interactiveMode !== 'Never' && isatty(0);
}

function start(exec: ExecEntry, cluster: object, signal: AbortSignal): ChildProcess {
  const spec = { interactive: isInteractive(exec), cluster: exec.provideClusterInfo ? cluster : undefined };
  return spawn(exec.command ?? '', exec.args ?? [], {
    signal,
    stdio: [spec.interactive ? 'inherit' : 'ignore', 'pipe', process.stderr.isTTY ? 'inherit' : 'pipe'],
    env: {
      ...process.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value = '' }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
    },
  });
}

function startProblem({ installHint }: ExecEntry, code = 'unknown error'): string {
  const fix = installHint?.trim().replace(/\s+/g, ' ') ?? 'install it, or put it on PATH';
  return `${code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`}: ${fix}`;
}

function exitProblem(stderr: string): string {
  // Half of a surrogate pair would make a JSON report unreadable, so only whole characters are taken.
  const lastLine = /\P{Cs}{1,300}/u.exec(stderr.trim().split('\n').pop() ?? '')?.[0];
  return `failed${lastLine ? ` (${lastLine})` : ''}: sign in again`;
}

/**
 * Runs a credential plugin. client-node's own runner cannot be stopped, hides a plugin's sign-in prompt,
 * and leaves out KUBERNETES_EXEC_INFO, which several plugins need.
 */
export async function runExecPlugin(
  exec: ExecEntry,
  cluster: object,
  signal: AbortSignal,
): Promise<PluginCredential> {
  const plugin = start(exec, cluster, signal);
  const closed = new Promise((resolve) => plugin.once('close', resolve));
  let output: string;
  let endOfStderr = '';
  plugin.stderr?.setEncoding('utf8').on('data', (chunk: string) => {
    // It is shown at once, because it may be a prompt that the plugin waits on.
    process.stderr.write(chunk);
    endOfStderr = (endOfStderr + chunk).slice(-4096);
  });
  try {
    [output] = await Promise.all([text(plugin.stdout as Socket), once(plugin, 'exit')]);
    // A browser that the plugin opened may keep its stderr open for hours.
    await Promise.race([closed, sleep(STDERR_WAIT_MS, undefined, { ref: false })]);
  } catch (error) {
    signal.throwIfAborted();
    throw pluginFailure(exec, startProblem(exec, codeOf(error)));
  } finally {
    (plugin.stderr as Socket | null)?.unref();
    if (/[^\n]$/.test(endOfStderr)) process.stderr.write('\n');
  }
  if (plugin.exitCode !== 0) throw pluginFailure(exec, exitProblem(endOfStderr));
  return credentialIn(output, exec);
}
