import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { ApiError } from '../errors';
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

function pluginFailure({ command = '' }: ExecEntry, problem: string): ApiError {
  return new ApiError(`the kubeconfig's exec plugin "${command}" ${problem}`, {
    affectsAllRequests: true,
  });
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

/**
 * Runs a credential plugin. client-node's own runner cannot be stopped, hides a plugin's sign-in prompt,
 * and leaves out KUBERNETES_EXEC_INFO, which several plugins need.
 */
export async function runExecPlugin(
  exec: ExecEntry,
  cluster: object,
  signal: AbortSignal,
): Promise<PluginCredential> {
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw pluginFailure(
      exec,
      'needs a terminal (interactiveMode: Always): run sweeper in one, or change the mode',
    );
  }
  const spec = { interactive, cluster: exec.provideClusterInfo ? cluster : undefined };
  const plugin = spawn(exec.command ?? '', exec.args ?? [], {
    signal,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', process.stderr.isTTY ? 'inherit' : 'pipe'],
    env: {
      ...process.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value = '' }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
    },
  });
  const closed = new Promise((resolve) => plugin.once('close', resolve));
  let output: string;
  let lastWords = '';
  plugin.stderr?.setEncoding('utf8').on('data', (piece: string) => {
    // At once, since it may be a prompt that the plugin waits on.
    process.stderr.write(piece);
    lastWords = (lastWords + piece).slice(-4096);
  });
  try {
    [output] = await Promise.all([text(plugin.stdout as Socket), once(plugin, 'exit')]);
    // A browser that the plugin opened may hold its stderr for hours.
    await Promise.race([closed, sleep(STDERR_WAIT_MS, undefined, { ref: false })]);
  } catch (error) {
    signal.throwIfAborted();
    const fix = exec.installHint?.trim().replace(/\s+/g, ' ') ?? 'install it, or put it on PATH';
    const code = codeOf(error) ?? 'unknown error';
    throw pluginFailure(exec, `${code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`}: ${fix}`);
  } finally {
    (plugin.stderr as Socket | null)?.unref();
    if (/[^\n]$/.test(lastWords)) process.stderr.write('\n');
  }
  if (plugin.exitCode !== 0) {
    // Whole characters only: half of one would make a JSON report unreadable.
    const lastLine = /\P{Cs}{1,300}/u.exec(lastWords.trim().split('\n').pop() ?? '')?.[0];
    throw pluginFailure(exec, `failed${lastLine ? ` (${lastLine})` : ''}: sign in again`);
  }
  return credentialIn(output, exec);
}
